import Arguments
import Field
import Loading
import Output
import Review
import Support

enum PinSetVerifyCommand: Command {
    private static let key: Flag = Flag("public-key", "FILE", help: "As base64 X9.63 or PEM.")
    private static let current: Flag = Flag("current-version", "N", help: "The version that the app has.")

    static let spec: CommandSpec = CommandSpec(
        "pinset verify", operands: "FILE --public-key FILE", count: 1...1,
        summary: "Tell whether an app would take a signed pin set.",
        details: "It exits 2 if the signature is wrong, the version is not above the app's, or the set has run out.",
        flags: [key, current, .at, .format],
        examples: ["Before publishing": "pinset verify pins.json --public-key signing.pub --current-version 7"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let (set, refusal) = try PinSets.verify(
            invocation.operands[0], keyPath: try invocation.required(key),
            current: try invocation.all(current, "a whole number") { Int($0) }.first,
            at: try invocation.options(console).time)
        let pins = set.map { JSON($0.pins) }
        let json = JSON([
            "schema": 1, "accepted": refusal == nil, "reason": refusal, "version": set?.version,
            "notAfter": set?.notAfter, "pins": pins,
        ])
        let contents = set.map {
            "version \($0.version), valid until \($0.notAfter), \($0.pins.isEmpty ? "the kill switch" : "with pins for " + listed($0.pins.keys.sorted()))"
        }
        try console.print(
            invocation.wantsJSON
                ? json.pretty
                : console.style(
                    refusal.map { "An app would refuse this set: \($0)." }
                        ?? "An app would take this set: \(contents ?? "").") + "\n")
        return refusal == nil ? 0 : ExitCode.critical
    }
}
