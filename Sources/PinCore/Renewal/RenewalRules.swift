import FoundationEssentials

extension JudgedEndpoint {
    /// A renewal that is this near is critical.
    private static let urgency: Double = 14 * .day

    /// What the endpoint's renewal files foretell.
    package var renewalFindings: [Finding] {
        let served = sightings.compactMap(lineage)
        let lineages = served.isEmpty ? files.lineages : served.distinct(by: \.place)
        return lineages.flatMap { lineage in
            let problems = [lineage.failure].compactMap(\.self) + (files.installed == nil ? [] : lineage.bypasses)
            let stated = problems.map {
                Finding($0.code, endpoint: endpoint.name, place: $0.place, subject: $0.message, $0.message, fix: $0.fix)
            }
            return stated + (lineage.failure == nil ? nextKeyFindings(lineage) : []) + deploymentFindings(lineage)
                + skippedFiles(lineage)
        }
        .merged
    }

    /// Only `info`, because users' crontabs are closed on every machine, whether or not they renew anything.
    private func skippedFiles(_ lineage: Lineage) -> [Finding] {
        guard !lineage.skipped.isEmpty else { return [] }
        return [
            Finding(
                .filesSkipped, endpoint: endpoint.name, subject: lineage.name,
                "\(listed(lineage.skipped)) could not be read, so nothing there was counted for the next renewal.",
                fix: "Run pinwatch as root.")
        ]
    }

    private func nextKeyFindings(_ lineage: Lineage) -> [Finding] {
        let (refused, open) = judge(nextKey: lineage.nextKey.leaf ?? .fresh, of: lineage)
        let accepted = fleet.accepted(among: refused.map(\.audience))
        let title = "The next renewal of \(lineage.name) by \(lineage.client)"
        func finding(
            _ code: FindingCode, _ severity: Severity, _ audience: ReleaseInfo, _ headline: String, detail: String
        ) -> Finding {
            Finding(
                code, severity: severity, endpoint: endpoint.name, audience: audience, place: lineage.place,
                subject: lineage.name, cause: "\(lineage.place) \(lineage.name)", headline, detail: detail,
                fix: fix(for: lineage))
        }
        func doubt(_ verdict: Verdict, _ detail: String) -> Finding {
            let isLost = accepted.contains(verdict.audience) || verdict.audience.status == .retired
            return finding(
                .renewalUnknown, isLost ? .info : .warning, verdict.audience,
                "\(title) may lock out users, and the files do not tell.", detail: detail)
        }
        if case .unknown = lineage.nextKey {
            return (refused + open).map { doubt($0, "\(lineage.reason) \(lineage.evidence)") }
        }
        let isNear = lineage.due.map { $0.timeIntervalSince(time) <= JudgedEndpoint.urgency } ?? false
        let when = lineage.due.map { $0 <= time ? ", which is due now," : ", due by about \($0.day)," } ?? ""
        return open.map { doubt($0, "\(lineage.reason) Its chain could not be judged for this release.") }
            + refused.map { verdict in
                finding(
                    .renewalWillRekey, accepted.contains(verdict.audience) ? .info : isNear ? .critical : .warning,
                    verdict.audience,
                    "\(title)\(when) brings a key that \(refused.count == 1 ? verdict.audience.title + " refuses" : ReleaseInfo.title(of: refused.map(\.audience)) + " refuse").",
                    detail: lineage.reason)
            }
    }

    /// The releases that refuse the coming key, and those for which that cannot be told.
    private func judge(nextKey: HypotheticalChain.Leaf, of lineage: Lineage) -> (refused: [Verdict], open: [Verdict]) {
        let own = lineage.leaf.flatMap { files.issued[$0] }
        let concerned = fleet.releases.indices.filter { isPinnedBy[$0] }
        guard let base = ([own].compactMap(\.self) + sightings.map(\.chain)).first(where: { !$0.paths.isEmpty }) else {
            let guesses = concerned.map {
                fleet.releases[$0].verdict(onUnvalidated: lineage, nextKey: nextKey, host: endpoint.host, at: time)
            }
            return (guesses.filter(\.isLockout), guesses.filter { $0.outcome == .unknown })
        }
        let coming = verdicts(HypotheticalChain(base, leaf: nextKey))
        // A release that no key could satisfy is refused for its CA pins, which is another finding.
        let isAboutKey = concerned.filter { index in
            fleet.releases[index].pins(for: endpoint.host, at: time).contains { $0.level != .ca }
                || coming[index].result.reason == .unsupportedKey
        }
        let isSame =
            if case .key(let key) = nextKey { key == base.leaf.key } else if case .same = nextKey { true } else {
                false
            }
        return (
            isAboutKey.map { coming[$0] }.filter(\.isLockout),
            isSame ? [] : concerned.map { coming[$0] }.filter { $0.outcome == .unknown }
        )
    }
}

extension Release {
    /// A verdict by pins alone, for a lineage whose chain is absent or leads to no known root. A pin that could be
    /// the unseen CA's leaves it open; one that is no known CA's, and not declared as one, is taken for a leaf's.
    fileprivate func verdict(onUnvalidated lineage: Lineage, nextKey: HypotheticalChain.Leaf, host: Host, at time: Date)
        -> Verdict
    {
        var leaf = lineage.leaf?.key
        if case .key(let key) = nextKey { leaf = key }
        let pins = pins(for: host, at: time)
        let issuers = Set(lineage.certificates.dropFirst().map(\.pin))
        var result = ClientResult.notPinned
        let isFresh = if case .fresh = nextKey { true } else { false }
        let isUnchanged = !isFresh && (leaf == nil || pins.contains { $0.pin == leaf?.pin })
        if !isUnchanged, pins.contains(where: { $0.level != .ca }),
            !pins.contains(where: { $0.level == .any && issuers.contains($0.pin) })
        {
            let mayMatchRoot = pins.contains { $0.level == .any && KnownAuthority.of($0.pin) != nil }
            result = mayMatchRoot ? .unknown(.pathDependent, "") : .refused(.pinMismatch, stage: .pins, "")
        }
        return Verdict(audience: audience, client: sources[0].client, result: result)
    }
}

extension Lineage {
    /// With no app to judge by, any key but the present one is a danger to whoever pins it.
    package var doubtWithoutApps: Finding? {
        if case .kept = nextKey { return nil }
        guard failure == nil else { return nil }
        let isOpen = nextKey.leaf == nil
        var finding = Finding(
            isOpen ? .renewalUnknown : .renewalWillRekey, severity: .warning, place: place, subject: name,
            "The next renewal of \(name) by \(client) \(isOpen ? "may bring" : "brings") another key, and no app was given to judge it by.",
            detail: isOpen ? "\(reason) \(evidence)" : reason, fix: fix)
        finding.host = hostNames.first
        return finding
    }
}
