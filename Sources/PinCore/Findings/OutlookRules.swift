import FoundationEssentials

extension JudgedEndpoint {
    /// How far ahead a lifetime cut or a change of CA is warned of.
    private static let notice: Double = 90 * .day

    var lifetimeCuts: [Finding] {
        sightings.flatMap { sighting in
            let timeline = timeline(of: sighting)
            return timeline.cuts.compactMap { cut -> Finding? in
                guard cut.day.start <= time + JudgedEndpoint.notice, cut.day.start > timeline.leaf.notBefore,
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

    private func harm(of cut: LifetimeCut, to sighting: ServedChain) -> (detail: String, fix: String)? {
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
        guard case .fresh = key,
            case let hit = losses(HypotheticalChain(sighting.chain, leaf: .fresh), at: cut.day.start),
            !hit.isEmpty
        else { return nil }
        return (
            "Each renewal makes a new key, which \(ReleaseInfo.title(of: hit)) would refuse, and renewals will come sooner.",
            lineage(of: sighting).map(fix) ?? "Upload a certificate for a key of your own."
        )
    }

    /// An announced change, or a pinned CA's own end, that would lock a release out.
    var comingAuthorityChanges: [Finding] {
        sightings.flatMap(authorityEvents).filter { $0.time <= time + JudgedEndpoint.notice }.flatMap { event in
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
}
