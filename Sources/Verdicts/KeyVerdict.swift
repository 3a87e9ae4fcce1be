import Model
import Support

/// Verdicts on a leaf key whose certificate does not exist yet.
extension JudgedEndpoint {
    /// What `cohort` makes of a request for `key`, if the CA stays that of `inUse`. It is refused only if no CA that it
    /// pins could help.
    package func verdict(of cohort: Cohort, onRequestFor key: PublicKey, replacing inUse: Chain?) -> Verdict {
        let server = ServerTraits(requesting: key.kind, replacing: inUse?.leaf.key.kind, at: settings)
        if let result = Negotiation(release: cohort.release, device: cohort.states.last?.limits, server: server).result(
            for: key.kind, at: host)
        {
            return Verdict(cohort: cohort, client: cohort.release.sources[0].client, result: result)
        }
        let issuers = inUse.map { $0.served.dropFirst() + $0.signers.values.joined() } ?? []
        return verdict(of: cohort, byPinsOn: key, under: Set(issuers.map(\.pin)))
    }

    /// By its pins alone. A nil `key` is one that nobody has pinned, and `issuers` are the CAs that are taken to stay.
    /// A pin that is no known CA's, and not declared as one, is taken for a leaf's.
    package func verdict(of cohort: Cohort, byPinsOn key: PublicKey?, under issuers: Set<Pin>) -> Verdict {
        let release = cohort.release
        let sources = cohort.states.last.map { release.sources(on: $0.limits) } ?? release.sources
        var results = sources.flatMap { source in
            let policies = source.currentPolicies(for: host, at: time).filter(\.isEnforced)
            // Apple's systems want a leaf's pin and a CA's each to match. Other clients take either.
            let levels: Set<DeclaredPin.Level> = source.client == .apple ? [.leaf] : Set(DeclaredPin.Level.allCases)
            return (source.client.rules.demandsEachPolicy ? policies.map { [$0] } : [policies]).map {
                result(of: $0, levels: levels, key: key, issuers: issuers)
            }
        }
        results += sources.compactMap { source in
            guard let anchors = source.anchors(for: host), anchors.restricts else { return nil }
            guard anchors.missing.isEmpty else {
                return .unknown(
                    .pinsUnreadable, stage: .setUp, "It depends on \(listed(anchors.missing)), which was not found.")
            }
            return refusal(of: key, byAnchors: Array(anchors.bundled.keys), at: anchors.place)
        }
        if release.roots.isReleasesOwn, !release.roots.includesSystem, release.roots.error == nil {
            results += [refusal(of: key, byAnchors: Array(release.roots.certificates), at: nil)].compactMap(\.self)
        }
        if release.hasUnknownPins(for: host) {
            results.append(.unknown(.pinsUnreadable, stage: .setUp, "Its pins are not known."))
        }
        let worst = results.first { $0.outcome == .refused } ?? results.first { $0.outcome == .unknown }
        return Verdict(cohort: cohort, client: sources[0].client, result: worst ?? .notPinned)
    }

    /// An app that trusts only servers' own certificates has pinned their keys.
    private func refusal(of key: PublicKey?, byAnchors anchors: [Certificate], at place: Place?) -> ClientResult? {
        let areLeaves = anchors.allSatisfy { !$0.traits.contains(.authority) || $0.covers(host) }
        guard !anchors.isEmpty, areLeaves, !anchors.contains(where: { $0.key == key }) else { return nil }
        return .refused(
            .pinMismatch, stage: .pins, "It trusts only the server's own certificates, and none has this key.",
            at: place)
    }

    private func result(of policies: [Policy], levels: Set<DeclaredPin.Level>, key: PublicKey?, issuers: Set<Pin>)
        -> ClientResult
    {
        let lists = policies.filter { !$0.lists.isDisjoint(with: levels) }
        let pins = lists.flatMap(\.pins).filter { levels.contains($0.level) }
        let isHashed = key.flatMap { lists.first?.keyTypes?.contains($0.kind.description) } ?? true
        let isMatched = pins.contains { pin in
            isHashed && pin.level != .ca && pin.isWholeCertificate != true
                && [key?.pin, key?.sha1Pin].contains(pin.pin)
                || pin.level != .leaf && issuers.contains(pin.pin)
        }
        let ofAuthorities = pins.filter {
            $0.level == .ca || $0.level == .any && catalog.authorityName(of: $0.pin) != nil
        }
        guard let place = lists.first?.place, !isMatched, pins.isEmpty || ofAuthorities.count < pins.count else {
            return .notPinned
        }
        if lists.contains(where: { $0.hasUndecidedPins || $0.enforcement == .undecided }) {
            return .unknown(.pinsUnreadable, stage: .setUp, "Some of its pins are left to the build.")
        }
        guard let authority = ofAuthorities.first else {
            let isGuess = issuers.isEmpty && pins.contains { $0.level == .any }
            let detail =
                !isHashed
                ? "The app's pinning code cannot hash this type of key."
                : !pins.isEmpty && pins.allSatisfy { $0.isWholeCertificate == true }
                    ? "Whole certificates are pinned, so no new one is accepted."
                    : "The key is not among its pins\(isGuess ? ", and none of them is a known CA's" : "")."
            return .refused(.pinMismatch, stage: .pins, detail, at: place)
        }
        let name = catalog.authorityName(of: authority.pin) ?? "a CA that it pins"
        return .unknown(.pathDependent, "It does not pin the key, and would connect only under \(name).")
    }
}
