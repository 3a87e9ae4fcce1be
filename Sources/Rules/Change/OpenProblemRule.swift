import Model

/// What the hook found, or a probe of an address that has gone, counts until it has ended.
enum OpenProblemRule: FleetRule {
    static let questions: Questions = .inputs

    static func findings(in run: Run) -> [Finding] { run.evidence.openProblems }
}
