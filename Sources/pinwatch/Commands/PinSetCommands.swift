import Arguments
import FoundationEssentials
import Monitor
import OSSupport
import Output
import PinCore

enum PinSetKeygenCommand: Command {
    static let spec: CommandSpec = CommandSpec(
        "pinset keygen", operands: "--output FILE", summary: "Make a key for signing remote pin sets.",
        details: "It writes the private key, and prints the public key as base64 X9.63, for the app to embed.",
        flags: [.output],
        examples: ["Once, on a machine that you trust": "pinset keygen --output signing.key"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        guard case let path = try invocation.required(.output), path != "-" else {
            throw Failure.usage("a private key is never printed: give --output a file")
        }
        try console.print(try PinSets.makeKey(at: path) + "\n")
        return 0
    }
}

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
        let end = try invocation.all(notAfter, "a date, an instant or a span such as 30d") {
            Date(iso: $0) ?? Double(span: $0).map { Date() + $0 }
        }.first
        let (set, text, report) = try await PinSets.sign(
            invocation.operands.first, keyPath: try invocation.required(key),
            previous: invocation[previous] ?? (Files.exists(output) ? output : nil),
            version: try invocation.all(version, "a whole number") { Int($0) }.first, until: end ?? Date() + 90 * .day,
            setup: try Setup(try invocation.options(console)))
        if let text { try console.write(text, to: output) }
        guard output != "-" || text == nil else { return 0 }
        let line =
            text == nil ? "The set was not signed.\n" : "Signed version \(set.version), valid until \(set.notAfter).\n"
        return try console.finish(
            report, invocation, failOn: .critical,
            json: { report.json.adding(["signed": text != nil, "version": set.version]) },
            text: { report.findings.paragraphs(console.style).asLines + line })
    }
}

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
        return refusal == nil ? 0 : 2
    }
}
