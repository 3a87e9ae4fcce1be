import Arguments
import Checks
import Field
import FoundationEssentials
import Loading
import Model
import Output
import Review
import Support
import System

enum PinSetSignCommand: Command {
    private static let key: Flag = Flag("key", "FILE", help: "The private signing key.")
    private static let previous: Flag = Flag(
        "previous", "FILE", help: "The set that is published now. Default: the output file, if it exists.")
    private static let version: Flag = Flag("set-version", "N", help: "Default: one above the previous set's.")
    private static let notAfter: Flag = Flag(
        "not-after", "TIME", help: "A date or instant, or a span from now. Default: 90d.")
    private static let killSwitch: Flag = Flag("kill-switch", help: "Sign a set with no pins, which turns pinning off.")

    static let spec: CommandSpec = CommandSpec(
        "pinset sign", operands: "PINS --key FILE --output FILE", count: 0...1,
        summary: "Sign the next version of a remote pin set, if it locks nobody out.",
        details:
            "PINS is YAML or JSON that maps each host to its pins. Each host is probed. A set that refuses what is served, or has no backup, is not signed.",
        flags: [key, .output, previous, version, notAfter, killSwitch, .config, .caFile] + .probing + [.format],
        examples: ["The next version, in place": "pinset sign pins.yaml --key signing.key --output pins.json"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        guard invocation.operands.isEmpty == invocation.has(killSwitch) else {
            throw Failure.usage("pinset sign needs either PINS or --kill-switch")
        }
        let output = try invocation.required(.output)
        let end = try invocation.moment(notAfter, example: "30d")
        let (set, text, evaluation) = try await PinSets.sign(
            invocation.operands.first, keyPath: try invocation.required(key),
            previous: invocation[previous] ?? (Files.exists(output) ? output : nil),
            version: try invocation.all(version, "a whole number") { Int($0) }.first, until: end ?? Date() + 90 * .day,
            loaded: try LoadedConfig(try invocation.options(console)))
        if let text { try console.write(text, to: output) }
        guard output != "-" || text == nil else { return 0 }
        let line =
            text == nil ? "The set was not signed.\n" : "Signed version \(set.version), valid until \(set.notAfter).\n"
        return try console.finish(
            evaluation, invocation, failOn: .critical,
            json: { evaluation.json.adding(["signed": text != nil, "version": set.version]) },
            text: { _ in evaluation.findings.paragraphs(console.style, at: evaluation.time).asLines + line })
    }
}
