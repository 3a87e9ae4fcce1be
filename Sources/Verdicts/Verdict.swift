import Model
import Support

/// What one cohort makes of one chain.
package struct Verdict: Sendable {
    package let cohort: Cohort
    /// The client that decided it.
    package let client: Client
    package let result: ClientResult

    package init(cohort: Cohort, client: Client, result: ClientResult) {
        self.cohort = cohort
        self.client = client
        self.result = result
    }

    package var release: ReleaseInfo { cohort.info }
    package var outcome: Outcome { result.outcome }
    package var isLockout: Bool { result.isLockout }
    /// A lockout that another key could mend.
    package var refusesKey: Bool { isLockout && (result.stage == .pins || result.reason == .unsupportedKey) }
    /// Nothing tells what the users would meet. A file that has lost its pins, or would crash the app, has an outcome,
    /// but it is unlikely to be the one that they run.
    package var isOpen: Bool {
        outcome == .unknown || result.reason == .appCrashes || (outcome == .connects && cohort.release.hasLostPins)
    }
}

extension Sequence<Verdict> {
    /// The releases with an unknown outcome on some device.
    package var unknownReleaseCount: Int { filter { $0.outcome == .unknown }.byRelease.count }

    /// Each release's worst verdict, with those of all its cohorts.
    package var byRelease: [(worst: Verdict, all: [Verdict])] {
        grouped { ObjectIdentifier($0.cohort.release) }.map { ($0.worst ?? $0[0], $0) }
    }
}

extension [Verdict] {
    package var worst: Verdict? {
        first { $0.outcome == .refused } ?? first { $0.outcome == .unknown } ?? first(where: \.result.pinned) ?? first
    }
}
