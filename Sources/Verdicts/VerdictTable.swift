/// One verdict for each cohort of a list, in its order. Those that are alike are stored once.
package struct VerdictTable: RandomAccessCollection, Sendable {
    struct Entry: Sendable {
        let client: Client
        let result: ClientResult
        /// The position of the cohort that was judged.
        let owner: Int

        init(_ verdict: Verdict, owner: Int) {
            client = verdict.client
            result = verdict.result
            self.owner = owner
        }
    }

    private let list: CohortList
    private let distinct: [Entry]
    /// For each cohort, its position in `distinct`.
    private let slots: [Int32]

    init(_ list: CohortList, distinct: [Entry], indices: [Int32]) {
        self.list = list
        self.distinct = distinct
        slots = indices
    }

    package var startIndex: Int { 0 }
    package var endIndex: Int { slots.count }

    package subscript(position: Int) -> Verdict {
        let alike = distinct[Int(slots[position])]
        return Verdict(
            cohort: list.cohorts[position], client: alike.client,
            result: list.result(alike.result, of: alike.owner, for: position))
    }

    /// Nil for a cohort of another list.
    package subscript(cohort: Cohort) -> Verdict? { list.positions[cohort].map { self[$0] } }

    /// Those whom their pins or their devices refuse.
    package var lockedOut: [Cohort] { cohorts(where: \.isLockout) }

    /// Each cohort's, in order.
    package var outcomes: [Outcome] { slots.map { distinct[Int($0)].result.outcome } }

    /// The cohorts whose result passes `test`, which must not look at places.
    package func cohorts(where test: (ClientResult) -> Bool) -> [Cohort] {
        positions(where: test).map { list.cohorts[$0] }
    }

    /// The verdicts whose result passes `test`, which must not look at places.
    package func having(_ test: (ClientResult) -> Bool) -> [Verdict] { positions(where: test).map { self[$0] } }

    private func positions(where test: (ClientResult) -> Bool) -> [Int] {
        let passes = distinct.map { test($0.result) }
        return passes.contains(true) ? slots.indices.filter { passes[Int(slots[$0])] } : []
    }

    /// Whether some cohort's result passes `test`.
    package func hasResult(where test: (ClientResult) -> Bool) -> Bool {
        distinct.contains { test($0.result) }
    }

    func replacing(_ transform: (Verdict) -> Verdict) -> VerdictTable {
        VerdictTable(
            list, distinct: indices.map { Entry(transform(self[$0]), owner: $0) }, indices: indices.map(Int32.init))
    }
}
