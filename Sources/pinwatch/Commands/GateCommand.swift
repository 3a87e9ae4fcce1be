import Arguments
import Checks
import Loading
import Model
import Output
import Review
import Support
import Surveying
import System

enum GateCommand: Command {
    private static let chain: Flag = Flag(
        "chain", "FILE",
        help: "The candidate: a certificate chain, a Kubernetes TLS Secret, a provider's JSON or a request; - is stdin."
    )
    private static let key: Flag = Flag("key", "FILE", help: "Its key, which must be the leaf's.")
    private static let replaces: Flag = Flag(
        "replaces", "FILE", help: "The chain in use. The candidate is then judged as the hook judges a renewal.")

    private static let fetch: Flag = Flag(
        "fetch", help: "Fetch the remote pin sets, instead of taking the last ones in the state file.")

    static let spec: CommandSpec = CommandSpec(
        "gate", operands: "--chain FILE [HOST ...]", count: 0...(.max),
        summary: "Judge a chain before it is deployed, offline.",
        details: "With no HOST, it judges every pinned host that the certificate covers, and exits 3 if there is none.",
        flags: [chain, key, replaces, fetch] + .catalog + [
            .state, .findingsFormat, .failOn(default: .critical), .verbose,
        ],
        examples: [
            "Stop a deployment that would lock anyone out": "gate --chain fullchain.pem --key privkey.pem",
            "A Secret, against one app": "gate --chain secret.yaml --app Info.plist",
        ])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let options = try invocation.options(console)
        let file = try Files.read(try invocation.required(chain))
        let keyFile = try invocation[key].map { try Files.read($0) }
        let old = try invocation[replaces].map { try ChainFile(path: $0, options: options) }
        let hosts = try invocation.hosts()
        let review = try await Gate(try LoadedConfig(options)).run(
            on: file, key: keyFile, hosts: hosts, replacing: old, fetches: invocation.has(fetch))
        return try console.finish(
            review.evaluation, invocation, failOn: .critical,
            json: { review.evaluation.json.adding(["decision": review.decision.name]) })
    }
}
