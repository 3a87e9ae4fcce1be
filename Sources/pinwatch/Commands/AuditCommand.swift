import Arguments
import Dashboard
import Loading
import Monitor
import Output
import Planning
import Support

enum AuditCommand: Command {
    static let spec: CommandSpec = CommandSpec(
        "audit", operands: "--output FILE", summary: "Write a page for an auditor: keys, outages, gaps and decisions.",
        details: """
            It reads the state file and the config, and probes nothing. With --format json it prints the same as JSON, \
            and needs no --output. A FILE that ends in .json gets the JSON.
            """, flags: [.output, .since, .config, .at, .state, .format],
        examples: ["The last year": "audit --since 365d --output audit.html", "For a script": "audit --format json"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let path = invocation.wantsJSON ? invocation[.output] : try invocation.required(.output)
        let options = try invocation.options(console, for: .acting)
        let audit = try HistoryCommands(options).audit(
            try LoadedConfig(options), since: try invocation.moment(.since, example: "90d", isPast: true))
        let isJSON = path?.lowercased().hasSuffix(".json") == true || path == "-" && invocation.wantsJSON
        if let path { try console.write(isJSON ? audit.json.pretty : audit.page, to: path) }
        for error in audit.errors { console.complain(error.description) }
        if path != "-" { try console.print(invocation.wantsJSON ? audit.json.pretty : audit.summary + "\n") }
        return audit.errors.isEmpty ? 0 : ExitCode.failed
    }
}
