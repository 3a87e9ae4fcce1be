import Support

extension Settings {
    /// Gives the file that a `source` command names, or nil if it cannot be read.
    package typealias Opener = (_ path: String, _ mayBeAbsent: Bool) -> InputFile?

    /// Ends a file that sources itself.
    private static let mostSourced: Int = 32
    /// No more variables are filled in once a value has this many bytes.
    private static let longestValue: Int = 4096

    /// Takes in the `NAME=value` lines of a shell file. A variable set earlier is filled in; any other stays as written.
    /// A value that is set in a branch, a loop or a function, after another command on its line or after the start of a
    /// here-document, is known only when it runs.
    package mutating func readShell(_ file: InputFile, open: Opener = { _, _ in nil }) throws(InputError) {
        var opened = 0
        try readShell(file, inBranch: false) { path, mayBeAbsent in
            opened += 1
            return opened > Settings.mostSourced ? nil : open(path, mayBeAbsent)
        }
    }

    /// Why the value of `name` cannot be told from the files, as a sentence.
    package func doubt(about name: String) -> String? {
        if let place = unseenCode(after: name) {
            return "\(place) runs code that could not be read, and \(name) is not set after it."
        }
        return self[name]?.isDecidedByShell == true ? "\(name) is decided when the config runs." : nil
    }

    private mutating func readShell(_ file: InputFile, inBranch: Bool, open: Opener) throws(InputError) {
        var depth: Int = 0
        var lastCommand: Place? = nil
        var isAfterHereDocument = false
        let text = try file.text()
        guard !ShellText.looksCutShort(text) else {
            throw InputError(
                Place(file.name, line: text.lines.count), "ends in the middle of a setting: it may be truncated")
        }
        for (all, place) in ShellText.commands(in: text, file: file.name) {
            var words = all.drop { ["then", "else", "do"].contains($0) }
            if let brace = words.prefix(4).firstIndex(where: { $0 == "{" || $0.hasSuffix("(){") }) {
                depth += 1
                words = words[(brace + 1)...]
            }
            if ["if", "case", "for", "while", "until"].contains(words.first) { depth += 1 }
            if ["fi", "esac", "done", "}"].contains(words.first) { depth = max(0, depth - 1) }
            if depth > 0 { words = Settings.afterCaseLabel(words) }
            let isConditional = inBranch || depth > 0 || place == lastCommand || isAfterHereDocument
            isAfterHereDocument = isAfterHereDocument || all.startsHereDocument
            words = words.drop { ["if", "elif", "while", "until", "!", "export", "readonly"].contains($0) }
            while let (name, text) = words.first?.shellAssignment {
                set(name, to: isConditional ? "$(conditional)" : filledIn(text), at: place)
                words.removeFirst()
            }
            guard let command = words.first else { continue }
            lastCommand = place
            guard [".", "source", "eval"].contains(command) else { continue }
            // A relative path depends on the folder that the script is run from.
            let path = filledIn(words.dropFirst().first ?? "")
            if command != "eval", path.hasPrefix("/"), !path.isDecidedByShell, let sourced = open(path, isConditional) {
                try readShell(sourced, inBranch: isConditional, open: open)
            } else {
                noteUnseenCode(at: place)
            }
        }
    }

    /// A label ends at a bracket that closes no `$(`.
    private static func afterCaseLabel(_ words: ArraySlice<String>) -> ArraySlice<String> {
        var open = 0
        let label = words.firstIndex { word in
            open += word.ranges(of: "$(").count - word.count { $0 == ")" }
            return open < 0 && word.hasSuffix(")") && !word.contains("=")
        }
        return label.map { words[($0 + 1)...] } ?? words
    }

    private func filledIn(_ written: String) -> String {
        var text = written
        for match in text.matches(of: compiledOnce(/\$\{(\w+)\}|\$(\w+)/)).reversed() {
            guard let known = self[String(match.1 ?? match.2 ?? "")], text.utf8.count < Settings.longestValue else {
                continue
            }
            text.replaceSubrange(match.range, with: known)
        }
        return text
    }
}

extension String {
    /// The two sides of a word such as `NAME=value`.
    package var shellAssignment: (name: String, value: String)? {
        let name = String(prefix { $0.isLetter || $0.isNumber || $0 == "_" })
        return name.isEmpty ? nil : removingPrefix(name + "=").map { (name, $0) }
    }

    /// Whether a variable or a command is left in it.
    package var isDecidedByShell: Bool { contains { $0 == "$" || $0 == "`" } }
}
