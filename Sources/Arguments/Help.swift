extension CommandTable {
    private static let width: Int = 100
    private static let deepestIndent: Int = 26

    var overview: String {
        let indent = (commands.map(\.name.count).max() ?? 0) + 4
        let lists = groups.map { "\($0.title):\n" + columns($0.commands.map { ($0.name, $0.summary) }, indent: indent) }
        return ([wrap(summary), "Usage: \(program) COMMAND [FLAGS]"] + lists + [wrap(footer)]).joined(separator: "\n\n")
            + "\n"
    }

    func help(for command: CommandSpec) -> String {
        let flags = command.flags.map { ($0.usage, $0.help + ($0.isRepeatable ? " Repeatable." : "")) }
        let examples = command.examples.map { "  # \($0.key)\n  \(program) \($0.value)" }
        return [
            command.summary, "Usage: " + usage(of: command), wrap(command.details),
            "Flags:\n" + columns(flags + [("--help", "Show this help.")]),
            "Examples:\n" + examples.joined(separator: "\n"),
        ].joined(separator: "\n\n") + "\n"
    }

    func usage(of command: CommandSpec) -> String {
        [program, command.name, command.operands, "[FLAGS]"].filter { !$0.isEmpty }.joined(separator: " ")
    }

    private func columns(_ rows: [(String, String)], indent given: Int? = nil) -> String {
        let indent = given ?? min(CommandTable.deepestIndent, (rows.map(\.0.count).max() ?? 0) + 4)
        return rows.map { term, text in
            let gap = indent - 2 - term.count
            let lead = gap >= 2 ? String(repeating: " ", count: gap) : "\n" + String(repeating: " ", count: indent)
            return "  " + term + lead + wrap(text, indent: indent)
        }
        .joined(separator: "\n")
    }

    private func wrap(_ text: String, indent: Int = 0) -> String {
        var lines: [String] = []
        for word in text.split(whereSeparator: \.isWhitespace) {
            if let last = lines.last, indent + last.count + 1 + word.count <= CommandTable.width {
                lines[lines.count - 1] += " " + word
            } else {
                lines.append(String(word))
            }
        }
        return lines.joined(separator: "\n" + String(repeating: " ", count: indent))
    }
}
