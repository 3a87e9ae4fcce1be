/// One verdict for each cohort of a fleet, in the config's order.
package struct VerdictTable: Sequence, Sendable {
    private let verdicts: [Verdict]
    /// Shared by all the tables of one fleet.
    private let positions: [Cohort: Int]

    init(_ verdicts: [Verdict], positions: [Cohort: Int]) {
        self.verdicts = verdicts
        self.positions = positions
    }

    /// Nil for a cohort of another fleet.
    package subscript(cohort: Cohort) -> Verdict? { positions[cohort].map { verdicts[$0] } }

    package func makeIterator() -> IndexingIterator<[Verdict]> { verdicts.makeIterator() }

    /// Those whom the pins refuse.
    package var lockedOut: [Cohort] { verdicts.filter(\.isLockout).map(\.cohort) }
}
