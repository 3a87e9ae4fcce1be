import Arguments
import Model
import Output
import Planning
import Review
import Support
import System

enum PinCommand: Command {
    private static let form: Flag = Flag(
        "as", choices: Snippet.allCases.map(\.rawValue), help: "Print a snippet to paste.")
    private static let host: Flag = Flag(
        "host", "HOST", help: "The host to name in a snippet. Default: the certificate's first.")

    private static let recommend: Flag = Flag(
        "recommend", help: "Print the fewest pins that accept every chain that may come next.")

    static let spec: CommandSpec = CommandSpec(
        "pin", operands: "FILE|HOST[:PORT]|- ...", count: 1...(.max),
        summary: "Print the pins of keys, requests, certificates, chains or a live host.",
        details: """
            Files may be PEM, DER, PKCS#7 or PKCS#12. A file gives one bare pin a line, leaf first. The password \
            of an encrypted file is read from PINWATCH_PASSWORD. A live host whose chain is not valid exits 1. \
            --recommend goes by the config's `managed_by`, `renewal` and `backup_keys`, and exits 1 if no set will do.
            """, flags: [recommend, form, host] + .probing + .catalog + [.renewal, .format],
        examples: [
            "The pins of a chain": "pin fullchain.pem",
            "What a host serves": "pin api.example.com",
            "What to pin there": "pin api.example.com --recommend",
            "The key in use and a backup, for Android": "pin cert.pem backup.key --as android",
        ])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let name = try invocation.all(host, "a host name", Host.init(typed:)).first
        if invocation.has(recommend) {
            let found = try await RecommendPins.run(
                invocation.operands, host: name, renewals: invocation.all(.renewal),
                options: try invocation.options(console))
            return try print(found, invocation, host: name, console: console)
        }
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

    private static func print(_ found: PinRecommendation, _ invocation: Invocation, host: Host?, console: Console)
        throws -> Int32
    {
        let snippet = invocation[form].flatMap(Snippet.init)
        let isUnusable = snippet == .curl && found.entries.contains { $0.rootName != nil }
        let failure =
            found.failure
            ?? (isUnusable
                ? "No set of pins will do for curl. It compares only the leaf's key, and nothing shows that this is kept."
                : nil)
        if invocation.wantsJSON {
            try console.print(found.json.pretty)
        } else if failure == nil {
            try console.print(snippet?.render([found.listing], host: host).text ?? found.text(console.style))
        }
        for line in failure.map({ [$0] }) ?? (snippet == nil ? [] : found.reasons) + found.notes.map({ "note: " + $0 })
        { console.complain(line) }
        return failure == nil ? 0 : ExitCode.warning
    }
}
