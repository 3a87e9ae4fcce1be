import Support

/// Reads shell text without running any of it.
package enum ShellText {
    /// The simple commands of a script, a crontab or a unit, each as its words with quotes removed.
    package static func commands(in text: String, file: String) -> [(words: [String], place: Place)] {
        var commands: [(words: [String], place: Place)] = []
        var pending = ""
        var start = 1
        // A backslash continues neither a comment nor the end of the text.
        for (index, line) in (text.lines + [""]).enumerated() where line.first(where: { !$0.isWhitespace }) != "#" {
            if pending.isEmpty { start = index + 1 }
            guard !line.hasSuffix("\\") else {
                pending += line.dropLast() + " "
                continue
            }
            commands += split(pending + line).commands.map { ($0, Place(file, line: start)) }
            pending = ""
        }
        return commands
    }

    /// The last line has no line end, and stops inside a quote or right after an `=`.
    package static func looksCutShort(_ text: String) -> Bool {
        guard let last = text.lines.last, last.contains("=") else { return false }
        return last.hasSuffix("=") || split(last).isInQuote
    }

    private static func split(_ line: String) -> (commands: [[String]], isInQuote: Bool) {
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
                quote = character
                word = word ?? ""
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
        return (commands.filter { !$0.isEmpty }, quote != nil)
    }
}

extension [String] {
    package var startsHereDocument: Bool { contains { $0.contains("<<") && !$0.contains("<<<") && !$0.contains(" ") } }

    /// The values given to any of these flags, as `--flag value` or `--flag=value`.
    package func values(of flags: String...) -> [String] {
        indices.compactMap { index in
            if flags.contains(self[index]) { return index + 1 < count ? self[index + 1] : nil }
            return flags.lazy.compactMap { self[index].removingPrefix($0 + "=") }.first
        }
    }
}
