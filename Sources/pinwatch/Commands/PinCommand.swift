import Arguments
import Model
import Output
import Review
import Support
import System

enum PinCommand: Command {
    private static let form: Flag = Flag(
        "as", choices: Snippet.allCases.map(\.rawValue), help: "Print a snippet to paste.")
    private static let host: Flag = Flag(
        "host", "HOST", help: "The host to name in a snippet. Default: the certificate's first.")

    static let spec: CommandSpec = CommandSpec(
        "pin", operands: "FILE|HOST[:PORT]|- ...", count: 1...(.max),
        summary: "Print the pins of keys, requests, certificates, chains or a live host.",
        details: """
            Files may be PEM, DER, PKCS#7 or PKCS#12. A file gives one bare pin a line, leaf first. The password \
            of an encrypted file is read from PINWATCH_PASSWORD. A live host whose chain is not valid exits 1.
            """, flags: [form, host] + .probing + [.caFile, .device, .at, .format],
        examples: [
            "The pins of a chain": "pin fullchain.pem",
            "What a host serves": "pin api.example.com",
            "The key in use and a backup, for Android": "pin cert.pem backup.key --as android",
        ])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let name = try invocation.all(host, "a host name", Host.init(typed:)).first
        let (listings, problems) = try await ListPins.run(invocation.operands, options: try invocation.options(console))
        let faults = listings.compactMap { listing in listing.fault.map { "\(listing.source): \($0)" } }
        for line in problems + faults { console.complain(line) }
        if invocation.wantsJSON {
            try console.print(listings.json.pretty)
        } else if let snippet = invocation[form].flatMap(Snippet.init) {
            // A snippet that lacks a pin which was asked for could be pasted unnoticed.
            guard problems.isEmpty else { return ExitCode.failed }
            let (text, advice) = snippet.render(listings, host: name)
            try console.print(text)
            for line in advice { console.complain("note: " + line) }
        } else {
            try console.print(listings.text(console.style))
        }
        return !problems.isEmpty ? ExitCode.failed : faults.isEmpty ? 0 : ExitCode.warning
    }
}
