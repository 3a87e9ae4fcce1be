import Arguments
import Support

enum GenerateCommand: Command {
    static let spec: CommandSpec = CommandSpec(
        "generate", operands: "man|bash|zsh|fish", count: 1...1,
        summary: "Print the man page, or a shell's completions.",
        details: "The Debian package installs all four.", flags: [],
        examples: ["Completions, to save or source": "generate bash"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        switch invocation.operands[0] {
        case "man": try console.print(Pinwatch.table.manPage(version: Pinwatch.version))
        case "bash": try console.print(Pinwatch.table.bashCompletions)
        case "zsh": try console.print(Pinwatch.table.zshCompletions)
        case "fish": try console.print(Pinwatch.table.fishCompletions)
        default: throw Failure.usage("generate takes man, bash, zsh or fish")
        }
        return 0
    }
}
