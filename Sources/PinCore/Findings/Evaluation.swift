import FoundationEssentials

/// All that one run found, and the exit code that follows from it.
package struct Evaluation: Sendable {
    package let time: Date
    package let fleet: Fleet
    package let observations: [JudgedObservation]
    /// Gravest first, with waivers applied.
    package let findings: [Finding]
    /// Input that could not be read, though the rest was judged.
    package let errors: [InputError]

    package init(
        time: Date, fleet: Fleet, observations: [JudgedObservation] = [], findings: [Finding], errors: [InputError] = []
    ) {
        self.time = time
        self.fleet = fleet
        self.observations = observations
        self.errors = errors
        self.findings =
            findings.map { fleet.waiving($0, at: time) }
            .gravestFirst
    }

    package var worst: Severity { findings.first?.severity ?? .info }
    package var isUndecided: Bool { observations.contains(where: \.isUndecided) }

    /// 0 fine, 1 warning, 2 critical, 3 could not do the job. What is unknown is never 0.
    package func exitCode(failOn threshold: Severity) -> Int32 {
        if worst == .critical { return 2 }
        if !errors.isEmpty { return 3 }
        return isUndecided || (worst == .warning && threshold <= .warning) ? 1 : 0
    }

    package var status: String { ["ok", "warning", "critical", "unknown"][Int(exitCode(failOn: .warning))] }
}
