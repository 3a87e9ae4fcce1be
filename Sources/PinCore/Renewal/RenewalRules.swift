import FoundationEssentials

extension Assessment {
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
        }
        .merged
    }

    private func nextKeyFindings(_ lineage: Lineage) -> [Finding] {
        let (refused, open) = judge(nextKey: lineage.nextKey.leaf ?? .fresh, of: lineage)
        let accepted = fleet.accepted(among: refused.map(\.audience))
        let title = "The next renewal of \(lineage.name) by \(lineage.client)"
        func finding(
            _ code: FindingCode, _ severity: Severity, _ audience: Audience, _ headline: String, detail: String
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
        let isNear = lineage.due.map { $0.timeIntervalSince(time) <= Assessment.urgency } ?? false
        let when = lineage.due.map { $0 <= time ? ", which is due now," : ", due by about \($0.day)," } ?? ""
        return open.map { doubt($0, "\(lineage.reason) Its chain could not be judged for this release.") }
            + refused.map { verdict in
                finding(
                    .renewalWillRekey, accepted.contains(verdict.audience) ? .info : isNear ? .critical : .warning,
                    verdict.audience,
                    "\(title)\(when) brings a key that \(refused.count == 1 ? verdict.audience.title + " refuses" : Audience.title(of: refused.map(\.audience)) + " refuse").",
                    detail: lineage.reason)
            }
    }

    /// The releases that refuse the coming key, and those for which that cannot be told.
    private func judge(nextKey: Prospect.Leaf, of lineage: Lineage) -> (refused: [Verdict], open: [Verdict]) {
        let own = lineage.leaf.flatMap { files.issued[$0] }
        let concerned = fleet.releases.indices.filter { isPinnedBy[$0] }
        guard let base = ([own].compactMap(\.self) + sightings.map(\.chain)).first(where: { !$0.paths.isEmpty }) else {
            let guesses = concerned.map {
                fleet.releases[$0].verdict(onUnvalidated: lineage, nextKey: nextKey, host: endpoint.host, at: time)
            }
            return (guesses.filter(\.isLockout), guesses.filter { $0.outcome == .unknown })
        }
        let coming = verdicts(Prospect(base, leaf: nextKey))
        // A release that no key could satisfy is refused for its CA pins, which is another finding.
        let isAboutKey = concerned.filter { index in
            fleet.releases[index].pins(for: endpoint.host, at: time).contains { $0.level != .ca }
                || coming[index].judgement.reason == .unsupportedKey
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

    /// Turning reuse on would keep the key on disk, so if that one is refused, a pinned key must come back first.
    func fix(for lineage: Lineage) -> String {
        guard let base = lineage.leaf.flatMap({ files.issued[$0] }), !base.paths.isEmpty else { return lineage.fix }
        let present = lineage.key?.key ?? base.leaf.key
        let lost = losses(Prospect(base, leaf: .key(present)), at: time)
        guard !lost.isEmpty || fleet.compromisedKeys.contains(present.pin) else { return lineage.fix }
        let keys = (files.archivedKeys + endpoint.backupKeys).filter {
            $0.isPrivate && !fleet.compromisedKeys.contains($0.key.pin)
        }
        let ranked = keys.map { (file: $0, lost: losses(Prospect(base, leaf: .key($0.key)), at: time).count) }
        guard let best = ranked.min(by: { $0.lost < $1.lost }), best.lost < max(1, lost.count) else {
            let isAboutAuthority = keys.contains { $0.key == present } && files.installed?.chain.leaf.key == present
            return isAboutAuthority
                ? "The key is the same, so the issuer is at fault: renew again under a CA and intermediate that the releases pin."
                : "Reusing the present key does not help. "
                    + (lineage.restore?(KeyFile(path: "PINNED-KEY.pem", key: present, isPrivate: true))
                        ?? "Restore a pinned key first.")
        }
        return lineage.restore?(best.file) ?? "Restore the key in \(best.file.path) first. \(lineage.fix)"
    }

    private func replacement(by lineage: Lineage) -> Replacement? {
        guard let installed = files.installed?.chain, let issued = lineage.leaf.flatMap({ files.issued[$0] }),
            issued.leaf != installed.leaf, issued.leaf.notBefore >= installed.leaf.notBefore,
            issued.leaf.sharesName(with: installed.leaf)
        else { return nil }
        let names = fleet.pinnedHosts(named: issued.leaf.hostNames, known: [endpoint.host])
        let endpoints =
            names.isEmpty ? [endpoint] : names.map { $0 == endpoint.host ? endpoint : Endpoint(HostPort($0)) }
        return Replacement(
            new: issued, old: installed, endpoints: endpoints, known: [endpoint.host], files: files, fleet: fleet,
            at: max(time, issued.leaf.notBefore))
    }

    /// The server has yet to take up a certificate that has just changed on disk.
    package var awaitsDeployment: Bool {
        guard files.isSettling else { return false }
        let onDisk =
            [files.installed?.chain.leaf].compactMap(\.self)
            + files.lineages.filter { !isHeldBack($0) }.compactMap(\.leaf)
        return onDisk.contains { lag(behind: $0) != nil }
    }

    func isHeldBack(_ lineage: Lineage) -> Bool { replacement(by: lineage)?.isHeldBack == true }

    /// Compares the client's certificate with the installed one and with what is served. It needs no state.
    private func deploymentFindings(_ lineage: Lineage) -> [Finding] {
        guard let issued = lineage.leaf else { return [] }
        let live = sightings.filter {
            !$0.addresses.isEmpty
                && $0.chain.leaf.key.kind.family == (files.installed?.chain.leaf ?? issued).key.kind.family
        }
        var findings: [Finding] = []
        if let installed = files.installed, let replacement = replacement(by: lineage) {
            if let bypass = bypass(serving: issued, folder: installed.folder) { return [bypass] }
            if replacement.isHeldBack {
                let end = (live.map(\.chain.leaf.notAfter).min() ?? installed.chain.leaf.notAfter)
                return [
                    renewalBlocked(
                        endpoint.name, issued: issued, deadline: end, because: replacement.findings,
                        fix: replacement.fix(for: lineage), at: time)
                ]
            }
            if !files.isSettling {
                findings.append(
                    notDeployed(
                        endpoint.name, addresses: [], issued, "It was never installed to \(installed.folder).",
                        fix: "Run the hook again, and read its output."))
            }
        }
        let expected = files.installed?.chain.leaf ?? issued
        let stale = live.filter { $0.chain.leaf != expected && $0.chain.leaf.notBefore <= expected.notBefore }
        if !stale.isEmpty, findings.isEmpty, keyManager(of: stale[0]) == nil, !files.isSettling {
            let isSafe =
                (files.installed?.chain ?? files.issued[issued]).map { losses(Prospect($0), at: time).isEmpty } ?? true
            findings.append(
                notDeployed(
                    endpoint.name, addresses: stale.flatMap(\.addresses), expected,
                    "The server still has an earlier one.",
                    fix: isSafe
                        ? "Reload the server."
                        : "Do not reload the server: that would lock users out. " + fix(for: lineage)))
        }
        return findings
    }
}

extension Release {
    /// A verdict by pins alone, for a lineage whose chain is absent or leads to no known root. A pin that could be
    /// the unseen CA's leaves it open; one that is no known CA's, and not declared as one, is taken for a leaf's.
    fileprivate func verdict(onUnvalidated lineage: Lineage, nextKey: Prospect.Leaf, host: Host, at time: Date)
        -> Verdict
    {
        var leaf = lineage.leaf?.key
        if case .key(let key) = nextKey { leaf = key }
        let pins = pins(for: host, at: time)
        let issuers = Set(lineage.certificates.dropFirst().map(\.pin))
        var judgement = Judgement.notPinned
        let isFresh = if case .fresh = nextKey { true } else { false }
        let isUnchanged = !isFresh && (leaf == nil || pins.contains { $0.pin == leaf?.pin })
        if !isUnchanged, pins.contains(where: { $0.level != .ca }),
            !pins.contains(where: { $0.level == .any && issuers.contains($0.pin) })
        {
            let mayMatchRoot = pins.contains { $0.level == .any && KnownAuthority.of($0.pin) != nil }
            judgement = mayMatchRoot ? .unknown(.pathDependent, "") : .refused(.pinMismatch, stage: .pins, "")
        }
        return Verdict(audience: audience, client: sources[0].client, judgement: judgement)
    }
}

extension Certificate {
    package func sharesName(with other: Certificate) -> Bool {
        hostNames.contains { other.hostNames.contains($0) || Host(canonical: $0).map(other.covers) == true }
            || other.hostNames.contains { Host(canonical: $0).map(covers) == true }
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
