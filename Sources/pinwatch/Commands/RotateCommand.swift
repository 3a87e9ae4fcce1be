import Arguments
import Loading
import Model
import Output
import Planning
import Review
import Support

enum RotateCommand: Command {
    private static let to: Flag = Flag(
        "to", "KEY", help: "The new key's file or pin, or a chain from another CA. Default: the endpoint's next_key.")

    static let spec: CommandSpec = CommandSpec(
        "rotate", operands: "HOST", count: 1...1,
        summary: "Tell where a key rotation stands, and whether it is safe to switch.",
        details:
            "It probes every watched endpoint, to find those that share the key. It exits 0 only if the switch is safe for all of them.",
        flags: [to] + .catalog + .probing + [.format],
        examples: ["Before switching to a new key": "rotate api.example.com --to keys/next.pub.pem"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let rotation = try await Rotate(try LoadedConfig(try invocation.options(console))).run(
            host: try invocation.hosts()[0], to: invocation[to], progress: console.progress())
        let code = try console.finish(
            rotation.evaluation, invocation, failOn: .warning,
            json: { rotation.evaluation.envelope.adding(["rotation": rotation]) },
            text: { _ in rotation.text(console.style) })
        return rotation.isSafe ? code : max(ExitCode.warning, code)
    }
}
