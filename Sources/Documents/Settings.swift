import PinCore

/// Named values with the places where they are set. A later one wins.
package struct Settings: Sendable {
    package private(set) var values: [String: (text: String, place: Place)] = [:]

    package init() {}

    package subscript(name: String) -> String? { values[name]?.text }
    package func place(of name: String) -> Place? { values[name]?.place }
    package mutating func set(_ name: String, to text: String, at place: Place) { values[name] = (text, place) }

    /// Takes in the `NAME=value` lines of a shell file. A variable set earlier is filled in; any other stays as written.
    /// A value that is set in a branch or a loop, or after another command on its line, is known only when it runs.
    package mutating func readShell(_ file: InputFile) throws(InputError) {
        var (depth, lastCommand): (Int, Place?) = (0, nil)
        for (all, place) in ShellText.commands(in: try file.text(), file: file.name) {
            var words = all.drop { ["export", "readonly", "then", "else", "do", "{"].contains($0) }
            if ["if", "case", "for", "while", "until"].contains(words.first) { depth += 1 }
            if ["fi", "esac", "done"].contains(words.first) { depth = max(0, depth - 1) }
            if depth > 0, let label = words.firstIndex(where: { $0.hasSuffix(")") && !$0.contains("=") }) {
                words = words[(label + 1)...]
            }
            let isConditional = depth > 0 || place == lastCommand
            for word in words {
                let name = word.prefix { $0.isLetter || $0.isNumber || $0 == "_" }
                guard !name.isEmpty, var text = word.removingPrefix(name + "=") else {
                    lastCommand = place
                    break
                }
                for match in text.matches(of: /\$\{(\w+)\}|\$(\w+)/).reversed() {
                    guard let known = self[String(match.1 ?? match.2 ?? "")], text.utf8.count < 4096 else { continue }
                    text.replaceSubrange(match.range, with: known)
                }
                set(String(name), to: isConditional ? "$(conditional)" : text, at: place)
            }
        }
    }
}
