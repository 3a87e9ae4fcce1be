import Documents
import Support

/// A certbot renewal conf or `cli.ini`, by section. The lines before any section are in "".
struct IniFile {
    private(set) var sections: [String: Settings] = [:]
    /// The first line that is neither a whole heading nor a setting with `=`. Only a `cli.ini` may have one.
    private(set) var strayLine: Place?

    init(_ file: InputFile) throws {
        var section = ""
        var isInQuotes = false
        for (index, raw) in try file.text().lines.enumerated() {
            let line = raw.trimmed
            if line.isEmpty || line.hasPrefix("#") || line.hasPrefix(";") { continue }
            if !line.contains(line.hasPrefix("[") ? "]" : "="), !isInQuotes {
                strayLine = strayLine ?? Place(file.name, line: index + 1)
            }
            if (line.ranges(of: "\"\"\"").count + line.ranges(of: "'''").count) % 2 == 1 { isInQuotes.toggle() }
            if line.hasPrefix("[") {
                section = line.drop { $0 == "[" }.prefix { $0 != "]" }.trimmed
                continue
            }
            let name = line.prefix { !"=:".contains($0) && !$0.isWhitespace }
            let value = line.dropFirst(name.count).drop { "=:".contains($0) || $0.isWhitespace }
            sections[section, default: Settings()].set(
                String(name), to: IniFile.unquoted(value), at: Place(file.name, line: index + 1))
        }
    }

    subscript(section: String) -> Settings { sections[section] ?? Settings() }

    private static func unquoted(_ value: Substring) -> String {
        for quote in ["'''", "\"\"\"", "\"", "'"] where value.hasPrefix(quote) {
            let inside = value.dropFirst(quote.count)
            if let end = inside.firstRange(of: quote) { return String(inside[..<end.lowerBound]) }
        }
        return value.prefix { $0 != "#" }.trimmed
    }
}
