import Support

/// The sites of a Caddyfile whose certificates Caddy obtains itself.
struct Caddyfile {
    private typealias Line = (words: [String], place: Place, depth: Int)
    private(set) var sites: [(name: String, place: Place, reuses: Bool?, window: String?)] = []

    init(_ file: InputFile) throws {
        var blocks: [(head: Line, body: [Line])] = []
        var depth = 0
        var head: [String] = []
        var isBare = false
        for (index, text) in try file.text().lines.enumerated() {
            let line: Line = (
                text.split(whereSeparator: \.isWhitespace).prefix { !$0.hasPrefix("#") }.map(String.init),
                Place(file.name, line: index + 1), depth
            )
            guard let last = line.words.last else { continue }
            if depth > 0 || isBare {
                blocks[blocks.count - 1].body.append(line)
            } else if line.words[0] != "import" {
                head += line.words.filter { $0 != "{" }
                if last.hasSuffix(",") { continue }
                // A file with one site may leave out its braces.
                isBare = last != "{"
                blocks.append(((head, line.place, 0), []))
                head = []
            }
            depth += line.words.count { $0 == "{" } - line.words.count { $0 == "}" }
        }
        guard depth == 0 else { throw InputError(file: file.name, "has unbalanced braces: it may be truncated") }
        let snippets = Dictionary(blocks.compactMap { block in block.head.words.first.map { ($0, block.body) } }) { $1 }
        // Deeper in the global block, `pki` has a setting of the same name for Caddy's own CA.
        let options = blocks.first { $0.head.words.isEmpty }?.body.filter { $0.depth == 1 } ?? []
        for block in blocks where block.head.words.first?.hasPrefix("(") == false {
            let imports = block.body.filter { $0.words[0] == "import" }.map {
                snippets["(\($0.words.dropFirst().first ?? ""))"]
            }
            let body = block.body + imports.flatMap { $0 ?? [] }
            if body.contains(where: { $0.words[0] == "tls" && $0.words.filter { $0 != "{" }.count == 3 }) { continue }
            let isOpen = imports.contains { $0?.contains { $0.words[0] == "import" } ?? true }
            let setting = body.first { $0.words == ["reuse_private_keys"] }
            let window = (body + options).first { $0.words[0] == Caddy.windowOption }?.words.last
            for address in block.head.words.flatMap({ $0.split(separator: ",") }) where !address.hasPrefix("http://") {
                let name = (address.removingPrefix("https://") ?? String(address)).prefix { $0 != ":" && $0 != "/" }
                    .lowercased()
                if !name.isEmpty {
                    sites.append(
                        (name, setting?.place ?? block.head.place, setting != nil ? true : isOpen ? nil : false, window)
                    )
                }
            }
        }
    }
}
