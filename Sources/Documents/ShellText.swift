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

    /// Where the simple command with these words stands in `text`: from its first word to the operator, the comment or
    /// the line end that follows it, or to the end of the quotes that it stands in.
    package static func range(of words: [String], in text: String) -> Range<String.Index>? {
        guard let program = words.first else { return nil }
        return text.ranges(of: program).lazy.map { $0.lowerBound..<end(ofCommandAt: $0.lowerBound, in: text) }.first {
            commands(in: String(text[$0]), file: "").first?.words == words
        }
    }

    private static func end(ofCommandAt start: String.Index, in text: String) -> String.Index {
        var opening: String.Index?
        var previous: Character = " "
        var isEscaped = false
        for (index, character) in zip(text[start...].indices, text[start...]) {
            defer { previous = character }
            if isEscaped || (character == "\\" && opening.map { text[$0] } != "'") {
                isEscaped.toggle()
            } else if character.isNewline {
                return opening ?? index
            } else if let quote = opening {
                if character == text[quote] { opening = nil }
            } else if character == "'" || character == "\"" {
                opening = index
            } else if ";|".contains(character) || (character == "&" && previous != ">")
                || (character == "#" && previous.isWhitespace)
            {
                return index
            }
        }
        return opening ?? text.endIndex
    }

    /// What runs after the command that ends at `end`, if that succeeds: the rest of its line behind `&&` or `;`.
    package static func sequel(after end: String.Index, in text: String) -> String? {
        let line = text[end...].replacing("\\\n", with: " ").prefix { !$0.isNewline }
        guard let rest = (line.removingPrefix("&&") ?? line.removingPrefix(";"))?.trimmed,
            !rest.contains(compiledOnce(/^(then|do|done|else|elif|fi|esac)\b|^[;})]/))
        else { return nil }
        // The command may stand in the quotes of `sh -c`.
        return [rest, String(rest.dropLast())].first { !$0.isEmpty && !split($0).isInQuote }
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
