import Arguments
import Checks
import Loading
import Model
import Output
import Review
import Support
import Surveying
import System

enum InspectCommand: Command {
    private static let debuggable: Flag = Flag(
        "debuggable", help: "Read a network security config as a debuggable build would.")
    private static let diff: Flag = Flag("diff", help: "Show what the second SOURCE adds and drops against the first.")
    private static let save: Flag = Flag(
        "save", "FILE", help: "Write the pins of the SOURCEs as one build; with no SOURCE, those of the whole config.")
    private static let release: Flag = Flag(
        "release", "VERSION", help: "The version to save, for files that do not tell it.")

    private static let chain: Flag = Flag(
        "chain", "FILE", isRepeatable: true,
        help: "With --save: search a package for this chain's keys, and keep what is found.")

    static let spec: CommandSpec = CommandSpec(
        "inspect", operands: "SOURCE ...", count: 0...(.max),
        summary: "Show the pins in an app's files, package or source tree.",
        details:
            "Each pinned host is shown after inheritance, with the line of each pin. A pin or pattern that its client cannot use is a finding.",
        flags: [
            diff, save, release, chain, .caFile, debuggable, .flavor, .config, .at, .findingsFormat,
            .failOn(default: .critical),
        ],
        examples: [
            "The build that went to the store": "inspect Shop.ipa",
            "What a release changes": "inspect --diff shop-4.1.apk shop-4.2.apk",
            "Keep watching a release without its package": "inspect shop-4.1.apk --save pins/4.1.json",
        ])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        let options = try invocation.options(console)
        let chains = try invocation.all(chain).map { try ChainFile(path: $0, options: options) }
        if let path = invocation[save] { try Files.makeFolder(path.folder) }
        if let path = invocation[save], invocation.operands.isEmpty {
            try console.write(try await Inspection.saved(try LoadedConfig(options), chains: chains), to: path)
            return 0
        }
        guard invocation.has(diff) ? invocation.operands.count == 2 : !invocation.operands.isEmpty else {
            throw Failure.usage(invocation.has(diff) ? "--diff needs two sources, OLD and NEW" : "inspect needs SOURCE")
        }
        let inspection = Inspection(
            invocation.operands, compares: invocation.has(diff), isDebuggable: invocation.has(debuggable),
            options: options)
        let sources = inspection.sources
        let evaluation = inspection.evaluation
        if let path = invocation[save] {
            try console.write(
                try inspection.saved(version: invocation[release], chains: chains, options: options), to: path)
        }
        guard invocation[save] != "-" else { return 0 }
        if invocation.has(diff) {
            if let error = evaluation.errors.first { throw error }
            let changes = PinDifference.between(inspection.builds[0].sources, inspection.builds[1].sources)
            return try console.finish(
                evaluation, invocation, failOn: .critical, json: { evaluation.envelope.adding(["changes": changes]) },
                text: { evaluation.text(of: changes, console.style, failOn: $0) })
        }
        let named = inspection.builds.filter { $0.id != nil }
        return try console.finish(
            evaluation, invocation, failOn: .critical,
            json: {
                sources.json(evaluation: evaluation).adding([
                    "apps": named.map { JSON(["source": $0.path, "id": $0.id, "version": $0.version]) }
                ])
            },
            text: { _ in
                named.map { console.style("\($0.path) is \($0.id ?? "") \($0.version ?? "")") }.asLines
                    + sources.text(evaluation: evaluation, console.style)
            })
    }
}
