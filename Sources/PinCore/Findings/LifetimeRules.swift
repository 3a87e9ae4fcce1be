import FoundationEssentials

extension Assessment {
    /// How far ahead a lifetime cut or a change of CA is warned of.
    private static let notice: Double = 90 * .day

    /// Both are measured in parts of the lifetime, so a certificate of a few days is not always in alarm.
    var ageing: [Finding] {
        sightings.compactMap { sighting in
            let leaf = sighting.chain.leaf
            guard leaf.isCurrent(at: time) else { return nil }
            let left = leaf.notAfter.timeIntervalSince(time)
            let isExpiring = left < min(leaf.lifetime / 6, 30 * .day)
            guard isExpiring || isOverdue(sighting) else { return nil }
            return Finding(
                isExpiring ? .expiring : .renewalOverdue, endpoint: endpoint.name, addresses: sighting.addresses,
                subject: leaf.fingerprint.base64, cause: leaf.fingerprint.base64,
                "The certificate for \(endpoint.name.label) \(isExpiring ? "" : "should have been renewed by now, and ")expires in \(left.spanInWords), on \(leaf.notAfter.day).",
                fix: "Renew it with a key that the releases pin, and reload the server.")
        }
        .merged
    }

    /// With no lineage to tell, a certificate of up to 100 days is taken to be renewed by a client's defaults.
    private func isOverdue(_ sighting: Sighting) -> Bool {
        let timeline = timeline(of: sighting)
        guard timeline.schedule != .byHand else { return false }
        let isAutomatic =
            lineage(of: sighting) != nil || (keyManager(of: sighting) == nil && timeline.leaf.lifetimeDays <= 100)
        return isAutomatic && time > timeline.due + timeline.leaf.lifetime / 12
    }

    var lifetimeCuts: [Finding] {
        sightings.flatMap { sighting in
            let timeline = timeline(of: sighting)
            return timeline.cuts.compactMap { cut -> Finding? in
                guard cut.day.start <= time + Assessment.notice, cut.day.start > timeline.leaf.notBefore,
                    Double(cut.maxDays) * .day < timeline.lifetime(at: cut.day.start - 1),
                    let harm = harm(of: cut, to: sighting)
                else { return nil }
                return Finding(
                    .lifetimeCut, endpoint: endpoint.name, subject: "\(cut.day)", cause: "\(cut.day) \(harm.detail)",
                    "From \(cut.day), new certificates for \(endpoint.name.label) last \(cut.maxDays) days at most.",
                    detail: harm.detail, fix: harm.fix)
            }
        }
        .merged
    }

    private func harm(of cut: LifetimeCut, to sighting: Sighting) -> (detail: String, fix: String)? {
        let schedule = timeline(of: sighting).schedule
        let lifetime = Double(cut.maxDays) * .day
        let adapt = "Renew at a part of the lifetime, not after a fixed number of days; newer ACME clients do."
        if schedule == .byHand {
            return ("It is renewed by hand, which will be needed more often.", "Automate the renewal, reusing the key.")
        }
        if case .afterIssue(let age) = schedule, age > lifetime - .day {
            return ("It is renewed \(age.spanInWords) after issue, so it will expire first.", adapt)
        }
        if case .timeLeft(let left) = schedule, left > lifetime - .day {
            return ("It is renewed with \(left.spanInWords) left, so every run will order a new one.", adapt)
        }
        guard let key = comingKey(of: sighting) else {
            guard authority(of: sighting) == .public else { return nil }
            return (
                "Nothing shows that it is renewed automatically.",
                "Automate the renewal, and name its file as the endpoint's `renewal`."
            )
        }
        guard case .fresh = key, case let hit = losses(Prospect(sighting.chain, leaf: .fresh), at: cut.day.start),
            !hit.isEmpty
        else { return nil }
        return (
            "Each renewal makes a new key, which \(Audience.title(of: hit)) would refuse, and renewals will come sooner.",
            lineage(of: sighting).map(fix) ?? "Upload a certificate for a key of your own."
        )
    }

    /// An announced change, or a pinned CA's own end, that would lock a release out.
    var comingAuthorityChanges: [Finding] {
        sightings.flatMap(authorityEvents).filter { $0.time <= time + Assessment.notice }.flatMap { event in
            event.lockedOut.map { audience in
                Finding(
                    .caChangeAhead, endpoint: endpoint.name, audience: audience, subject: "\(event.time.day)",
                    cause: event.message,
                    "By \(event.time.day), a change at the CA would lock \(audience.title) out of \(endpoint.name.label).",
                    detail: event.message, fix: "Ship a release that pins the CA's coming roots, or keys of your own.")
            }
        }
        .merged
    }

    /// The pins rest on a key that a provider replaces without notice.
    var managedKeys: [Finding] {
        sightings.flatMap { sighting -> [Finding] in
            guard let manager = keyManager(of: sighting) else { return [] }
            let fragile = verdicts(Prospect(sighting.chain, leaf: .fresh))
            return fleet.releases.indices.filter { fragile[$0].isLockout && sighting.verdicts[$0].outcome == .connects }
                .map { index in
                    Finding(
                        .managedKey, severity: fleet.releases[index].adviceSeverity, endpoint: endpoint.name,
                        audience: fragile[index].audience, place: fragile[index].judgement.place,
                        "The pins for \(endpoint.host) rest on a key that changes without notice: it is managed by \(manager).",
                        fix:
                            "Upload a certificate for a key of your own, or pin the roots of every CA that the provider uses."
                    )
                }
        }
        .merged
    }
}

extension Release {
    /// Advice warns only while the release can still be changed.
    var adviceSeverity: Severity { takesAdvice ? .warning : .info }
}
