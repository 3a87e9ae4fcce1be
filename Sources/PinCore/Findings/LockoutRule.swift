extension JudgedEndpoint {
    /// A release is refused by its pins, or by the anchors that stand in for them.
    var lockouts: [Finding] {
        let accepted = acceptedLosses
        return sightings.flatMap { sighting in
            sighting.verdicts.enumerated().filter(\.element.isLockout).map { index, verdict in
                let isLive = !sighting.addresses.isEmpty && verdict.audience.status != .upcoming
                let issuer = sighting.chain.issuer ?? sighting.chain.leaf
                return Finding(
                    accepted.contains(verdict.audience) ? .lockoutAccepted : .lockout, endpoint: endpoint.name,
                    addresses: sighting.addresses, audience: verdict.audience, place: verdict.result.place,
                    subject: "\(sighting.chain.leaf.pin) \(issuer.pin)", cause: issuer.pin.base64,
                    lockoutHeadline([verdict.audience], hosts: [endpoint.name.label], isLive: isLive),
                    detail: verdict.result.detail, fix: recovery(for: index, from: sighting))
            }
        }
        .merged
    }
}
