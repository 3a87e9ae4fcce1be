import FoundationEssentials

/// The certificates that will follow one leaf, if renewal goes on as it is set up.
struct Timeline {
    struct Issue {
        let time: Date
        let lifetime: Double
        /// When the certificate before it ends.
        let previousEnd: Date
    }

    static let horizon: Double = 1096 * .day

    let leaf: Certificate
    let schedule: RenewalSchedule
    let cuts: [LifetimeCut]
    /// The first renewal's time, where the client states it.
    let firstDue: Date?

    func lifetime(at time: Date) -> Double {
        cuts.filter { $0.day.start <= time }.map { Double($0.maxDays) * .day }.reduce(leaf.lifetime, min)
    }

    var due: Date { firstDue ?? leaf.notBefore + schedule.age(atRenewalOf: leaf.lifetime) }

    /// Every renewal up to `end`. One that is overdue is expected at `now`.
    func issues(now: Date, until end: Date) -> [Issue] {
        var issues: [Issue] = []
        var (next, previousEnd) = (max(due, now), leaf.notAfter)
        while next <= end, issues.count < 10_000 {
            let lifetime = lifetime(at: next)
            issues.append(Issue(time: next, lifetime: lifetime, previousEnd: previousEnd))
            (next, previousEnd) = (next + schedule.age(atRenewalOf: lifetime), next + lifetime - 1)
        }
        return issues
    }

    func effect(of cut: LifetimeCut, now: Date) -> CutEffect {
        let (before, after) = (lifetime(at: cut.day.start - 1), lifetime(at: cut.day.start))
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
