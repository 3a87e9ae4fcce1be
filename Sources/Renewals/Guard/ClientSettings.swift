import Servers
import Support
import System

/// The file in which an ACME client has the settings of one lineage. Values are as they are written, quotes and all.
struct ClientSettings {
    enum Syntax { case certbot, shell }

    /// certbot's settings that are not under `[renewalparams]`.
    private static let sections: [String: String] = [
        "renew_before_expiry": "", "ari_retry_after": "[acme_renewal_info]",
    ]

    let path: String
    let syntax: Syntax

    /// Those that are set.
    func values(of names: [String]) throws(InputError) -> [String: String] {
        guard Files.exists(path), !names.isEmpty else { return [:] }
        return values(of: names, in: try Files.read(path, mayBeEmpty: true).text().lines)
    }

    /// Nil takes a setting out. Returns the earlier values.
    @discardableResult
    func set(_ new: [String: String?], in edits: inout TextEdits) throws -> [String: String] {
        var earlier: [String: String] = [:]
        guard !new.isEmpty else { return earlier }
        try edits.edit(path) { lines in
            earlier = values(of: Array(new.keys), in: lines)
            set(new, in: &lines)
        }
        return earlier
    }

    /// Takes back those of `made` that nobody has changed since.
    func revert(_ made: [String: String], to earlier: [String: String], in edits: inout TextEdits) throws {
        try edits.edit(path) { lines in
            let unchanged = values(of: Array(made.keys), in: lines).filter { made[$0] == $1 }
            set(Dictionary(uniqueKeysWithValues: unchanged.keys.map { ($0, earlier[$0]) }), in: &lines)
        }
    }

    func set(_ new: [String: String?], in lines: inout [String]) {
        for (name, value) in new.sorted(by: { $0.key > $1.key }) {
            let line = value.map { syntax == .shell ? "\(name)=\($0)" : "\(name) = \($0)" }
            if let index = position(of: name, in: lines) {
                lines.replaceSubrange(index...index, with: [line].compactMap(\.self))
            } else if let line {
                if syntax == .certbot, section(of: name, in: lines) == nil { lines.append(heading(of: name)) }
                lines.insert(line, at: syntax == .shell ? lines.count : section(of: name, in: lines)?.lowerBound ?? 0)
            }
        }
    }

    private func values(of names: [String], in lines: [String]) -> [String: String] {
        let found = names.compactMap { name in
            position(of: name, in: lines).map { (name, lines[$0].drop { $0 != "=" }.dropFirst().trimmed) }
        }
        return Dictionary(found) { $1 }
    }

    /// In a shell file, an indented line may be in a branch, so a later one must overrule it.
    private func position(of name: String, in lines: [String]) -> Int? {
        guard syntax == .certbot else {
            return lines.lastIndex { $0.contains(name + "=") }.flatMap { lines[$0].hasPrefix(name + "=") ? $0 : nil }
        }
        return section(of: name, in: lines)?.last { lines[$0].prefix { $0 != "=" }.trimmed == name }
    }

    private func heading(of name: String) -> String { ClientSettings.sections[name] ?? "[renewalparams]" }

    private func section(of name: String, in lines: [String]) -> Range<Int>? {
        let heading = heading(of: name)
        guard let start = heading.isEmpty ? 0 : lines.firstIndex(where: { $0.trimmed == heading }).map({ $0 + 1 })
        else { return nil }
        return start..<(lines[start...].firstIndex { $0.trimmed.hasPrefix("[") } ?? lines.count)
    }
}
