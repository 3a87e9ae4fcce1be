import PinCore

/// Reads shell text without running any of it.
package enum ShellText {
    /// The simple commands of a script, a crontab or a unit, each as its words with quotes removed.
    package static func commands(in text: String, file: String) -> [(words: [String], place: Place)] {
        var commands: [(words: [String], place: Place)] = []
        var (pending, start) = ("", 1)
        for (index, line) in text.lines.enumerated() {
            if pending.isEmpty { start = index + 1 }
            guard !line.hasSuffix("\\") else {
                pending += line.dropLast() + " "
                continue
            }
            commands += split(pending + line).map { ($0, Place(file, line: start)) }
            pending = ""
        }
        return commands
    }

    private static func split(_ line: String) -> [[String]] {
        var commands: [[String]] = [[]]
        var word: String?
        var quote: Character?
        var rest = line[...]
        func endWord() {
            if let word { commands[commands.count - 1].append(word) }
            word = nil
        }
        func add(_ character: Character) {
            if word == nil { word = "" }
            word?.append(character)
        }
        while let character = rest.popFirst() {
            if character == quote {
                quote = nil
            } else if character == "\\", quote != "'", let next = rest.popFirst() {
                add(next)
            } else if quote != nil {
                add(character)
            } else if character == "'" || character == "\"" {
                (quote, word) = (character, word ?? "")
            } else if character == "#", word == nil {
                break
            } else if character.isWhitespace {
                endWord()
            } else if ";&|".contains(character) {
                endWord()
                commands.append([])
            } else {
                add(character)
            }
        }
        endWord()
        return commands.filter { !$0.isEmpty }
    }
}

/// Named values with the places where they are set. A later one wins.
package struct Settings: Sendable {
    package private(set) var values: [String: (text: String, place: Place)] = [:]

    package init() {}

    package subscript(name: String) -> String? { values[name]?.text }
    package func place(of name: String) -> Place? { values[name]?.place }
    package mutating func set(_ name: String, to text: String, at place: Place) { values[name] = (text, place) }

    /// Takes in the `NAME=value` lines of a shell file. A variable set earlier is filled in; any other stays as written.
    package mutating func readShell(_ file: InputFile) throws(InputError) {
        for (words, place) in ShellText.commands(in: try file.text(), file: file.name) {
            let isConditional = ["then", "else", "do"].contains(words[0])
            for word in words.drop(while: { ["export", "readonly", "then", "else", "do"].contains($0) }) {
                let name = word.prefix { $0.isLetter || $0.isNumber || $0 == "_" }
                guard !name.isEmpty, var text = word.removingPrefix(name + "=") else { break }
                for match in text.matches(of: /\$\{(\w+)\}|\$(\w+)/).reversed() {
                    guard let known = self[String(match.1 ?? match.2 ?? "")], text.utf8.count < 4096 else { continue }
                    text.replaceSubrange(match.range, with: known)
                }
                set(String(name), to: isConditional ? "$(conditional)" : text, at: place)
            }
        }
    }
}

extension [String] {
    /// The values given to any of these flags, as `--flag value` or `--flag=value`.
    package func values(of flags: String...) -> [String] {
        indices.compactMap { index in
            if flags.contains(self[index]) { return index + 1 < count ? self[index + 1] : nil }
            return flags.lazy.compactMap { self[index].removingPrefix($0 + "=") }.first
        }
    }
}
