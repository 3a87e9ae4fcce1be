/// One flag. The parser, the help, the completions and the man page all come from these declarations.
package struct Flag: Hashable, Sendable {
    package let name: String
    /// What its value is called; nil for a switch.
    package let value: String?
    package let help: String
    package let choices: [String]
    package let isRepeatable: Bool

    package init(
        _ name: String, _ value: String? = nil, choices: [String] = [], isRepeatable: Bool = false, help: String
    ) {
        self.name = name
        self.value = choices.isEmpty ? value : choices.joined(separator: "|")
        self.help = help
        self.choices = choices
        self.isRepeatable = isRepeatable
    }

    var usage: String { "--\(name)\(value.map { " " + $0 } ?? "")" }
}

package struct CommandSpec: Sendable {
    /// One word, or two for a subcommand.
    package let name: String
    /// What follows the name in the usage line.
    package let operands: String
    package let operandCount: ClosedRange<Int>
    package let summary: String
    package let details: String
    package let flags: [Flag]
    /// What each example does, and its arguments.
    package let examples: KeyValuePairs<String, String>

    /// Other programs write its command line: an operand after the first may start with a dash, and a quoted
    /// value may arrive cut at its spaces.
    let isCalledByPrograms: Bool

    package init(
        _ name: String, operands: String = "", count: ClosedRange<Int> = 0...0, summary: String, details: String,
        flags: [Flag], examples: KeyValuePairs<String, String>, isCalledByPrograms: Bool = false
    ) {
        self.isCalledByPrograms = isCalledByPrograms
        self.name = name
        self.operands = operands
        self.operandCount = count
        self.summary = summary
        self.details = details
        self.flags = flags
        self.examples = examples
    }

    var words: [String] { name.split(separator: " ").map(String.init) }
}

package struct CommandTable: Sendable {
    package let program: String
    package let summary: String
    package let footer: String
    /// By task.
    let groups: [(title: String, commands: [CommandSpec])]
    package let commands: [CommandSpec]

    package init(program: String, summary: String, footer: String, groups: [(title: String, commands: [CommandSpec])]) {
        self.program = program
        self.summary = summary
        self.footer = footer
        self.groups = groups
        commands = groups.flatMap(\.commands)
    }
}
