import Arguments
import Deploy
import Loading
import Model
import Support

enum RotateSwitchCommand: Command {
    static let spec: CommandSpec = CommandSpec(
        "rotate switch", operands: "HOST", count: 1...1,
        summary: "Get a certificate for a given key, and put it in service.",
        details: """
            It orders through the host's certbot, lego, dehydrated or acme.sh, and only if every release takes the key. \
            The old key is kept. This is also the way to fail over to a backup key.
            """, flags: [.privateKey] + .acting,
        examples: ["Fail over to the backup key": "rotate switch api.example.com --key backup.key"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let report = try await KeySwitch.run(
            try invocation.hosts()[0], keyPath: try invocation.required(.privateKey),
            renewals: invocation.all(.renewal),
            with: try LoadedConfig(unattended: try invocation.options(console, for: .recording)), say: console.complain)
        return console.finish(report, invocation)
    }
}
