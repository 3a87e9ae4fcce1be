import Checks
import FoundationEssentials
import Model
import Support
import Verdicts
import Wording

/// What is coming for one endpoint in the three years from `start`.
package struct Forecast {
    private struct EventKey: Hashable {
        let day: Day
        let message: String
    }

    private static let renewalsShown: Int = 3

    private let endpoint: JudgedEndpoint
    private let start: Date

    package init(for endpoint: JudgedEndpoint, from start: Date) {
        self.endpoint = endpoint
        self.start = start
    }

    /// By date.
    package var events: [Event] {
        let end = start + Timeline.horizon
        let perChain = endpoint.rootedChains.flatMap { served in
            let plan = RenewalPlan(of: served.chain, at: endpoint)
            return renewalEvents(of: served, plan: plan) + cutEvents(in: plan.expectedTimeline)
                + nextChainEvents(after: served.chain, plan: plan)
                + AuthorityEvent.of(served, at: endpoint, until: end).map { Event($0, at: endpoint.name) }
        }
        return (perChain + pinSetEvents).filter { $0.time >= start.day.start && $0.time <= end }
            .grouped { EventKey(day: $0.time.day, message: $0.message) }.map { same in
                var event = same[0]
                event.message = endpoint.catalog.shared(event.message)
                if same.count > 1 { event.lockedOut = same.flatMap(\.lockedOut).joinedByRelease }
                return event
            }
            .sorted { $0.time < $1.time }
    }

    private func renewalEvents(of served: ServedChain, plan: RenewalPlan) -> [Event] {
        let timeline = plan.expectedTimeline
        let apps = endpoint.concernedApps
        let everyone = users(
            endpoint.catalog.releases.filter { apps.contains($0.info.app) && $0.info.status != .retired }.map(
                Cohort.init)
        )
        let name = "The \(served.leaf.key.kind.family) certificate"
        func expiry(at time: Date, _ message: String, lockedOut: [ReleaseInfo]) -> Event {
            var event = Event(kind: .expiry, time: time, endpoint: endpoint.name, message: "\(name) expires\(message).")
            event.lockedOut = lockedOut
            return event
        }
        if let lineage = plan.lineage,
            lineage.failure != nil || PendingRenewal(of: lineage, at: endpoint)?.isHeldBack == true
        {
            return [expiry(at: served.leaf.notAfter, ", and its renewal does not get through", lockedOut: everyone)]
        }
        let issues = timeline.issues(now: min(endpoint.time, start), until: start + Timeline.horizon).filter {
            $0.time >= start.day.start
        }
        var events = issues.prefix(Forecast.renewalsShown).map { renewalEvent($0, of: served, plan: plan) }
        if let late = issues.first(where: {
            $0.time > $0.previousEnd && $0.previousEnd > max(start, served.leaf.notAfter)
        }) {
            let delay = late.time.timeIntervalSince(late.previousEnd).spanInWords
            events.append(expiry(at: late.previousEnd, " \(delay) before its fixed renewal", lockedOut: everyone))
        }
        var end = expiry(
            at: served.leaf.notAfter, " unless it is renewed",
            lockedOut: timeline.due > served.leaf.notAfter ? everyone : [])
        if timeline.schedule == .byHand { end.atRisk = everyone }
        return events + [end]
    }

    private func renewalEvent(_ issue: Timeline.Issue, of served: ServedChain, plan: RenewalPlan) -> Event {
        let key = plan.nextKey
        let out = Set(served.verdicts.lockedOut)
        func losses(leaf: LeafKey, exchanging: [Pin: Pin?] = [:]) -> [Cohort] {
            endpoint.losses(on: HypotheticalChain(served.chain, leaf: leaf, exchanging: exchanging), at: issue.time)
                .filter { out.isEmpty || !out.contains($0) }
        }
        let keyWords =
            switch key {
            case nil where plan.provider != nil: "You upload it, so gate it first"
            case nil: "Nothing tells whether it keeps the key"
            case .fresh: "It makes a new key"
            case .key(let other) where other != served.leaf.key: "It brings the key \(other.pin)"
            default: "It keeps the key"
            }
        let lost = losses(leaf: key ?? .same)
        var risks = key == nil && plan.provider == nil ? losses(leaf: .fresh) : []
        if let issuer = plan.replaceableIssuer {
            risks += losses(leaf: key ?? .same, exchanging: [issuer: nil])
        }
        var event = Event(
            kind: .renewal, time: issue.time, endpoint: endpoint.name,
            message:
                "The \(served.leaf.key.kind.family) certificate is renewed by about this day, for \(issue.lifetime.spanInWords). \(keyWords)."
        )
        event.lockedOut = users(lost)
        event.isGuessedRenewal = key == nil
        event.atRisk = users(lost.isEmpty ? risks : risks.filter { [sure = Set(lost)] in !sure.contains($0) })
        return event
    }

    private func nextChainEvents(after chain: Chain, plan: RenewalPlan) -> [Event] {
        var events = NextChainRisk.all(after: chain, at: endpoint).compactMap { risk -> Event? in
            guard case let lost = users(risk.losses(in: endpoint.catalog)), !lost.isEmpty else { return nil }
            var event = Event(
                kind: .caChange, time: max(risk.due ?? start, start), endpoint: endpoint.name, message: risk.text)
            if risk.isCertain { event.lockedOut = lost } else { event.atRisk = lost }
            return event
        }
        if plan.provider?.kind == .cloudflare, plan.provider?.hasOwnKey == true {
            events.append(
                Event(
                    kind: .expiry, time: chain.leaf.notAfter - .day, endpoint: endpoint.name,
                    message:
                        "Unless it is replaced, Cloudflare may drop the uploaded certificate a day early, and serve one with a key of its own."
                ))
        }
        return events
    }

    private func users(_ cohorts: [Cohort]) -> [ReleaseInfo] {
        cohorts.isEmpty ? [] : endpoint.catalog.group(of: cohorts).releases
    }

    private func cutEvents(in timeline: Timeline) -> [Event] {
        timeline.cuts.map { cut in
            let effect = timeline.effect(of: cut, now: min(endpoint.time, cut.day.start))
            let consequence = effect.firstRenewal.map {
                "It first touches the renewal of \($0); renewals a year go from \(plainNumber(effect.renewalsPerYearBefore)) to \(plainNumber(effect.renewalsPerYearAfter))"
            }
            var event = Event(
                kind: .lifetimeCut, time: cut.day.start, endpoint: endpoint.name,
                message:
                    "New certificates last \(cut.maxDays) days at most (\(cut.source)). \(consequence ?? "This endpoint's are no longer than that")."
            )
            event.cut = effect
            return event
        }
    }

    private var pinSetEvents: [Event] {
        let expiries = endpoint.catalog.releases(naming: endpoint.host).filter { $0.info.status != .retired }.flatMap {
            release in
            release.policies(for: endpoint.host).filter(\.hasPinList).compactMap(\.expires).map {
                (day: $0, release: release.info)
            }
        }
        return expiries.grouped(by: \.day).map { same in
            Event(
                kind: .pinSetExpiry, time: same[0].day.start, endpoint: endpoint.name,
                message:
                    "The pins of \(ReleaseInfo.title(of: same.map(\.release))) expire, and stop protecting this host.")
        }
    }
}
