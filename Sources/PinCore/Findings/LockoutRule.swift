extension Assessment {
    /// A release is refused by its pins, or by the anchors that stand in for them.
    var lockouts: [Finding] {
        let accepted = acceptedLosses
        return sightings.flatMap { sighting in
            sighting.verdicts.filter(\.isLockout).map { verdict in
                let isLive = !sighting.addresses.isEmpty && verdict.audience.status != .upcoming
                let issuer = sighting.chain.issuer ?? sighting.chain.leaf
                return Finding(
                    accepted.contains(verdict.audience) ? .lockoutAccepted : .lockout, endpoint: endpoint.name,
                    addresses: sighting.addresses, audience: verdict.audience, place: verdict.judgement.place,
                    subject: "\(sighting.chain.leaf.pin) \(issuer.pin)", cause: issuer.pin.base64,
                    lockoutHeadline([verdict.audience], hosts: [endpoint.name.label], isLive: isLive),
                    detail: verdict.judgement.detail, fix: fix(for: verdict, isServed: !sighting.addresses.isEmpty))
            }
        }
        .merged
    }

    private func fix(for verdict: Verdict, isServed: Bool) -> String {
        if verdict.audience.status == .upcoming { return "Do not ship this build until its pins match the chain." }
        return isServed
            ? "Serve a chain with a key that the release pins: put the old key back, or use its backup key."
            : "Do not deploy this chain. Get a certificate for a key, or from a CA, that the release pins."
    }
}

extension [Finding] {
    /// Joins findings that have one id, such as those for two certificates on one key.
    package var merged: [Finding] {
        grouped { [$0.code.rawValue, $0.hostLabel, $0.audience?.app, $0.audience?.version, $0.subject] }.map { group in
            var finding = group[0]
            finding.addresses = group.flatMap(\.addresses).distinct
            return finding
        }
    }
}
