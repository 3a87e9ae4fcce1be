/// One verdict for each cohort of a list, in its order. Those that are alike are stored once.
package struct VerdictTable: RandomAccessCollection, Sendable {
    private let list: CohortList
    private let distinct: [Verdict]
    /// For each cohort, its position in `distinct`.
    private let slots: [Int32]

    init(_ list: CohortList, distinct: [Verdict], indices: [Int32]) {
        self.list = list
        self.distinct = distinct
        slots = indices
    }

    package var startIndex: Int { 0 }
    package var endIndex: Int { slots.count }

    package subscript(position: Int) -> Verdict {
        let alike = distinct[Int(slots[position])]
        return Verdict(cohort: list.cohorts[position], client: alike.client, result: alike.result)
    }

    /// Nil for a cohort of another list.
    package subscript(cohort: Cohort) -> Verdict? { list.positions[cohort].map { self[$0] } }

    /// Those whom their pins or their devices refuse.
    package var lockedOut: [Cohort] { filter(\.isLockout).map(\.cohort) }

    /// Whether some cohort's result passes `test`.
    package func hasResult(where test: (ClientResult) -> Bool) -> Bool {
        slots.contains { test(distinct[Int($0)].result) }
    }

    func replacing(_ transform: (Verdict) -> Verdict) -> VerdictTable {
        VerdictTable(list, distinct: map(transform), indices: indices.map(Int32.init))
    }
}
