import FoundationEssentials

extension JudgedEndpoint {
    /// What is coming in the three years from `start`, by date.
    package func events(from start: Date) -> [Event] {
        let perChain = sightings.filter { !$0.chain.paths.isEmpty }.flatMap { sighting in
            renewalEvents(sighting, from: start) + cutEvents(sighting) + authorityEvents(sighting)
        }
        return (perChain + pinSetEvents)
            .filter { $0.time >= start.day.start && $0.time <= start + Timeline.horizon }
            .grouped { "\($0.time.day) \($0.message)" }.map { same in
                var event = same[0]
                event.lockedOut = same.flatMap(\.lockedOut).distinct
                return event
            }
            .sorted { $0.time < $1.time }
    }

    private func renewalEvents(_ sighting: ServedChain, from start: Date) -> [Event] {
        let timeline = timeline(of: sighting)
        let leaf = sighting.chain.leaf
        let apps = concernedApps
        let everyone = fleet.releases.map(\.audience).filter { apps.contains($0.app) && $0.status != .retired }
        let lineage = lineage(of: sighting)
        let isStuck = lineage?.failure != nil || lineage.map { isHeldBack($0) } == true
        let name = "The \(leaf.key.kind.family) certificate"
        var expiry = Event(
            kind: .expiry, time: leaf.notAfter, endpoint: endpoint.name,
            message: "\(name) expires\(isStuck ? ", and its renewal does not get through" : " unless it is renewed").")
        if isStuck { expiry.lockedOut = everyone } else if timeline.schedule == .byHand { expiry.atRisk = everyone }
        guard !isStuck else { return [expiry] }
        let issues = timeline.issues(now: min(time, start), until: start + Timeline.horizon).filter {
            $0.time >= start.day.start
        }
        var events = issues.prefix(3).map { renewalEvent($0, of: sighting) }
        if timeline.due > leaf.notAfter { expiry.lockedOut = everyone }
        if let late = issues.first(where: { $0.time > $0.previousEnd && $0.previousEnd > max(start, leaf.notAfter) }) {
            events.append(
                Event(
                    kind: .expiry, time: late.previousEnd, endpoint: endpoint.name,
                    message:
                        "\(name) expires \(late.time.timeIntervalSince(late.previousEnd).spanInWords) before its fixed renewal.",
                    lockedOut: everyone))
        }
        return events + [expiry]
    }

    private func renewalEvent(_ issue: Timeline.Issue, of sighting: ServedChain) -> Event {
        let key = comingKey(of: sighting)
        let words =
            switch key {
            case nil: "Nothing tells whether it keeps the key"
            case .fresh: "It makes a new key"
            case .key(let other) where other != sighting.chain.leaf.key: "It brings the key \(other.pin)"
            default: "It keeps the key"
            }
        var event = Event(
            kind: .renewal, time: issue.time, endpoint: endpoint.name,
            message:
                "The \(sighting.chain.leaf.key.kind.family) certificate is renewed by about this day, for \(issue.lifetime.spanInWords). \(words)."
        )
        let already = sighting.verdicts.lockedOut
        event.lockedOut = losses(HypotheticalChain(sighting.chain, leaf: key ?? .same), at: issue.time).filter {
            !already.contains($0)
        }
        var risks = key == nil ? losses(HypotheticalChain(sighting.chain, leaf: .fresh), at: issue.time) : []
        if let issuer = sighting.chain.issuer, let known = KnownAuthority.of(issuer.pin), known.isDrawnAtRandom {
            risks += known.siblings.flatMap {
                losses(
                    HypotheticalChain(sighting.chain, leaf: key ?? .same, exchanging: [issuer.pin: $0.pin]),
                    at: issue.time)
            }
        }
        event.atRisk = risks.distinct.filter { !(already + event.lockedOut).contains($0) }
        return event
    }

    private func cutEvents(_ sighting: ServedChain) -> [Event] {
        let timeline = timeline(of: sighting)
        return timeline.cuts.map { cut in
            let effect = timeline.effect(of: cut, now: min(time, cut.day.start))
            let consequence = effect.firstRenewal.map {
                "It first touches the renewal of \($0); renewals a year go from \(plainNumber(effect.renewalsPerYearBefore)) to \(plainNumber(effect.renewalsPerYearAfter))"
            }
            return Event(
                kind: .lifetimeCut, time: cut.day.start, endpoint: endpoint.name,
                message:
                    "New certificates last \(cut.maxDays) days at most (\(cut.source)). \(consequence ?? "This endpoint's are no longer than that").",
                cut: effect)
        }
    }

    /// Announced changes that touch this chain, and the end of each pinned CA certificate in it.
    func authorityEvents(_ sighting: ServedChain) -> [Event] {
        let authorities = sighting.chain.signers.keys.filter { $0 != sighting.chain.leaf }
        let changes = (AuthorityChange.announced + fleet.authorityChanges).filter { change in
            authorities.contains { change.leaving.contains($0.pin) }
        }
        let announced = changes.map { change in
            Event(
                kind: .caChange, time: change.day.start, endpoint: endpoint.name,
                message: "The CA changes: \(change.note).",
                lockedOut: newLosses(sighting, without: change.leaving, at: change.day.start))
        }
        let pinned = Set(sighting.verdicts.flatMap(\.result.matched))
        let ends = authorities.filter { pinned.contains($0.pin) }.grouped(by: \.pin).compactMap { twins -> Event? in
            guard let last = twins.max(by: { $0.notAfter < $1.notAfter }), last.notAfter < time + 2 * Timeline.horizon,
                !changes.contains(where: { $0.leaving.contains(last.pin) && $0.day == last.notAfter.day })
            else { return nil }
            return Event(
                kind: .expiry, time: last.notAfter, endpoint: endpoint.name,
                message:
                    "The pinned CA certificate \(last.label.quoted) expires. Its CA stops issuing under it sooner.",
                lockedOut: newLosses(sighting, without: [last.pin], at: last.notAfter))
        }
        return announced + ends
    }

    private func newLosses(_ sighting: ServedChain, without pins: Set<Pin>, at date: Date) -> [ReleaseInfo] {
        let already = sighting.verdicts.lockedOut
        return losses(HypotheticalChain(sighting.chain, without: pins), at: date).filter { !already.contains($0) }
    }

    private var pinSetEvents: [Event] {
        let expiries = fleet.releases.filter { $0.audience.status != .retired }.flatMap { release in
            release.policies(for: endpoint.host).filter(\.hasPinList).compactMap(\.expires).map {
                (day: $0, audience: release.audience)
            }
        }
        return expiries.grouped(by: \.day).map { same in
            Event(
                kind: .pinSetExpiry, time: same[0].day.start, endpoint: endpoint.name,
                message:
                    "The pins of \(ReleaseInfo.title(of: same.map(\.audience))) expire, and stop protecting this host.")
        }
    }
}
