import Support
import System

/// The shell script by which an ACME client runs `pinwatch hook`.
package struct HookScript {
    /// While this is set, the hook writes to the file that it names what would keep it from working, and tells nobody.
    package static let rehearsalVariable: String = "PINWATCH_REHEARSAL"
    /// While this is set, the client's hooks are run for a pair that an action has put in place.
    package static let replayVariable: String = "PINWATCH_REPLAY"
    /// Set to a `HookCall.Moment` at which the client has no new certificate.
    static let momentVariable: String = "PINWATCH_MOMENT"
    static let mark: String = "# Written by `pinwatch guard`"
    static let heading: [String] = ["#!/bin/sh", mark + "."]
    static let endUnlessRenewed: String = "[ -z \"$\(momentVariable)\" ] || exit 0"

    /// What stands before the script's name in a call that brings no renewal. `files` are the client's own variables.
    static func variables(_ files: [String: String], at moment: HookCall.Moment) -> String {
        (files.map { "\($0)=\($1.shellWord) " }.sorted() + ["\(momentVariable)=\(moment.rawValue) "]).joined()
    }

    private let program: String
    let config: String
    private let environmentFile: String

    package init(program: String, config: String, environmentFile: String) {
        self.program = program
        self.config = config
        self.environmentFile = environmentFile
    }

    /// `rest` goes on whatever became of pinwatch, and has its exit code in `status`.
    func lines(onlyIf condition: String? = nil, passing arguments: String = "", then rest: [String]) -> [String] {
        let flags = ["--config", config, "--environment-file", environmentFile].map(\.shellWord).joined(separator: " ")
        return HookScript.heading + [
            "pinwatch=\(program.shellWord)",
            "status=0",
            "# A hook that is killed is run again, and finishes what it began.",
            "for _ in 1 2 3; do",
        ] + (condition.map { ["  \($0) || break"] } ?? []) + [
            "  \"$pinwatch\" hook \(flags)\(arguments) </dev/null",
            "  status=$?",
            "  [ \"$status\" -gt 128 ] || break",
            "done",
        ] + rest
    }
}
