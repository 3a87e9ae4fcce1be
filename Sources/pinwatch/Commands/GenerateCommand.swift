import Arguments
import Model
import Output
import Support

enum GenerateCommand: Command {
    static let spec: CommandSpec = CommandSpec(
        "generate", operands: "man|bash|zsh|fish|findings", count: 1...1,
        summary: "Print the man page, a shell's completions or the list of findings.",
        details: "The Debian package installs them all.", flags: [],
        examples: ["Completions, to save or source": "generate bash"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        switch invocation.operands[0] {
        case "man": try console.print(Pinwatch.table.manPage(version: Pinwatch.version))
        case "bash": try console.print(Pinwatch.table.bashCompletions)
        case "zsh": try console.print(Pinwatch.table.zshCompletions)
        case "fish": try console.print(Pinwatch.table.fishCompletions)
        case "findings": try console.print(FindingCode.manual)
        default: throw Failure.usage("generate takes man, bash, zsh, fish or findings")
        }
        return 0
    }
}
