import FoundationEssentials
import Model
import Support

/// The certificates that will follow one leaf, if renewal goes on as it is set up.
package struct Timeline {
    package struct Issue {
        package let time: Date
        package let lifetime: Double
        /// When the certificate before it ends.
        package let previousEnd: Date
    }

    package static let horizon: Double = 1096 * .day

    /// How far ahead a lifetime cut or a change of CA is warned of.
    static let notice: Double = 90 * .day

    /// Bounds the list for certificates that last only minutes.
    private static let mostIssues: Int = 10_000

    package let leaf: Certificate
    package let schedule: RenewalSchedule
    package let cuts: [LifetimeCut]
    /// The first renewal's time, where the client states it.
    package let firstDue: Date?

    package func lifetime(at time: Date) -> Double {
        cuts.filter { $0.day.start <= time }.map { Double($0.maxDays) * .day }.reduce(leaf.lifetime, min)
    }

    package var due: Date { firstDue ?? leaf.notBefore + schedule.age(atRenewalOf: leaf.lifetime) }

    /// Clients run about twice a day and try again after a failure, so they get a twelfth of the lifetime.
    func isOverdue(at time: Date) -> Bool { schedule != .byHand && time > due + leaf.lifetime / 12 }

    /// Every renewal up to `end`. One that is overdue is expected at `now`.
    package func issues(now: Date, until end: Date) -> [Issue] {
        var issues: [Issue] = []
        var next = max(due, now)
        var previousEnd = leaf.notAfter
        while next <= end, issues.count < Timeline.mostIssues {
            let lifetime = lifetime(at: next)
            issues.append(Issue(time: next, lifetime: lifetime, previousEnd: previousEnd))
            previousEnd = next + lifetime - 1
            next += schedule.age(atRenewalOf: lifetime)
        }
        return issues
    }

    package func effect(of cut: LifetimeCut, now: Date) -> CutEffect {
        let before = lifetime(at: cut.day.start - 1)
        let after = lifetime(at: cut.day.start)
        let first = issues(now: now, until: cut.day.start + leaf.lifetime + 400 * .day).first {
            $0.time >= cut.day.start
        }
        func perYear(_ lifetime: Double) -> Double {
            (3650 * .day / schedule.age(atRenewalOf: lifetime)).rounded() / 10
        }
        return CutEffect(
            maxDays: cut.maxDays, firstRenewal: after < before ? first?.time.day : nil,
            renewalsPerYearBefore: perYear(before), renewalsPerYearAfter: perYear(after))
    }
}

/// What a lifetime cut means for one endpoint.
package struct CutEffect: Sendable {
    package let maxDays: Int
    /// The first renewal that it shortens; nil if the certificates are short enough already.
    package let firstRenewal: Day?
    package let renewalsPerYearBefore: Double
    package let renewalsPerYearAfter: Double
}
