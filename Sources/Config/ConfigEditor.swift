import Documents
import Model
import Support
import System

/// Sets keys in the text of a config, and keeps its comments and its layout wherever it can.
package struct ConfigEditor {
    package private(set) var lines: [String]
    /// The text was written afresh, as JSON, which YAML reads too.
    package private(set) var isRewritten: Bool = false
    private let file: String

    package init(lines: [String], file: String) {
        self.lines = lines
        self.file = file
    }

    package func value(_ key: String, of endpoint: HostPort) throws(InputError) -> JSON? {
        let root = try parse(lines)
        return ConfigEditor.position(of: endpoint, in: root).flatMap { ConfigEditor.endpoints(in: root)[$0][key]?.json }
    }

    package mutating func set(_ key: String, to value: JSON) throws(InputError) {
        try accept([lines + ["\(key): \(value.compact)"]], as: try parse(lines).json.adding([key: value]))
    }

    package mutating func set(_ key: String, to value: JSON, of endpoint: HostPort) throws(InputError) {
        if ConfigEditor.position(of: endpoint, in: try parse(lines)) == nil { try add(endpoint) }
        let root = try parse(lines)
        let all = ConfigEditor.endpoints(in: root)
        guard let position = ConfigEditor.position(of: endpoint, in: root), let line = all[position].place.line else {
            return
        }
        let (item, setting) = (all[position], "\(key): \(value.compact)")
        var wanted = all.map(\.json)
        wanted[position] = (item.text.map { JSON(["host": $0]) } ?? item.json).adding([key: value])
        var tries: [[String]] = []
        if let name = item.text {
            tries = [name.json.compact, "'\(name)'", name].flatMap {
                replacing($0, with: "{ host: \(name.json.compact), \(setting) }", inLine: line)
            }
        } else if let old = item.entries?.first(where: { $0.key == key }), let own = old.place.line {
            let written = [old.value.json.compact] + (old.value.text.map { ["'\($0)'", $0] } ?? [])
            tries = written.flatMap { replacing($0, with: value.compact, inLine: own) }
        } else {
            let indent = String(repeating: " ", count: lines[line - 1].prefix { $0 == " " || $0 == "-" }.count)
            let ends = (item.entries ?? []).compactMap(\.place.line).reversed()
            tries =
                ends.map { lines[..<$0] + [indent + setting] + lines[$0...] }
                + replacing("{", with: "{ \(setting),", inLine: line)
        }
        try accept(tries, as: root.json.adding(["endpoints": wanted]))
    }

    private mutating func add(_ endpoint: HostPort) throws(InputError) {
        let root = try parse(lines)
        let (all, item) = (ConfigEditor.endpoints(in: root), "- host: \(endpoint.label.json.compact)")
        var tries = [lines + ["endpoints:", "  " + item]]
        if let line = root.entries?.first(where: { $0.key == "endpoints" })?.place.line {
            let indent = all.first?.place.line.map { String(lines[$0 - 1].prefix { $0 == " " }) } ?? "  "
            tries = [lines[..<(line - 1)] + ["endpoints:", indent + item] + lines[line...]]
        }
        try accept(tries, as: root.json.adding(["endpoints": [JSON(["host": endpoint.label])] + all.map(\.json)]))
    }

    /// The text with `old` replaced, once for each place at which the line has it.
    private func replacing(_ old: String, with new: String, inLine line: Int) -> [[String]] {
        lines[line - 1].ranges(of: old).map { range in
            var changed = lines
            changed[line - 1].replaceSubrange(range, with: new)
            return changed
        }
    }

    /// Takes the first text that libyaml reads as exactly what is wanted.
    private mutating func accept(_ tries: [[String]], as wanted: JSON) throws(InputError) {
        let isJSON = lines.first?.trimmed.hasPrefix("{") == true
        if !isJSON, let good = tries.first(where: { (try? parse($0))?.json.compact == wanted.compact }) {
            lines = good
        } else {
            lines = wanted.pretty.lines.dropLast().map { String($0) }
            isRewritten = true
        }
    }

    private func parse(_ lines: [String]) throws(InputError) -> Node {
        try YAML.document(in: InputFile(name: file, bytes: Array(lines.map { $0 + "\n" }.joined().utf8)))
    }

    private static func endpoints(in root: Node) -> [Node] { root["endpoints"].map { $0.list ?? [$0] } ?? [] }

    private static func position(of endpoint: HostPort, in root: Node) -> Int? {
        endpoints(in: root).firstIndex { (try? EndpointEntry($0, folder: ""))?.endpoint.name == endpoint }
    }
}

extension Node {
    /// Every scalar is a string, which is how the config reads them all.
    fileprivate var json: JSON {
        switch value {
        case .null, .opaque: .null
        case .text(let text): .string(text)
        case .boolean(let flag): .boolean(flag)
        case .number(let number): .number(number)
        case .list(let items): .array(items.map(\.json))
        case .map(let entries): .object(Dictionary(entries.map { ($0.key, $0.value.json) }) { $1 })
        }
    }
}
