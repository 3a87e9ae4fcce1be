extension JudgedEndpoint {
    /// The pins rest on a key that a provider replaces without notice.
    var managedKeys: [Finding] {
        sightings.flatMap { sighting -> [Finding] in
            guard let manager = keyManager(of: sighting) else { return [] }
            let fragile = verdicts(HypotheticalChain(sighting.chain, leaf: .fresh))
            return fleet.releases.indices.filter { fragile[$0].isLockout && sighting.verdicts[$0].outcome == .connects }
                .map { index in
                    Finding(
                        .managedKey, severity: fleet.releases[index].adviceSeverity, endpoint: endpoint.name,
                        audience: fragile[index].audience, place: fragile[index].result.place,
                        "The pins for \(endpoint.host) rest on a key that changes without notice: it is managed by \(manager).",
                        fix:
                            "Upload a certificate for a key of your own, or pin the roots of every CA that the provider uses."
                    )
                }
        }
        .merged
    }
}
