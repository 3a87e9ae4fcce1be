import FoundationEssentials

extension JudgedEndpoint {
    /// The endpoint judged at the moment nearest `start` at which its certificate is valid, since a forecast takes
    /// later ones for renewed. If it could not be reached, its chain on disk stands in.
    package func basisOfForecast(from start: Date) -> JudgedEndpoint {
        var seen = observations.map(\.observation)
        if sightings.isEmpty,
            let chain = files.installed?.chain
                ?? files.lineages.lazy.compactMap({ $0.leaf.flatMap { files.issued[$0] } }).first
        {
            seen.append(Observation(endpoint: endpoint.name, address: nil, chain: chain))
        }
        let isCurrent = seen.compactMap(\.chain).allSatisfy { $0.leaf.isCurrent(at: start) }
        return JudgedEndpoint(
            endpoint, observations: seen, files: files, fleet: fleet,
            at: isCurrent ? start : min(time, max(start, seen.compactMap(\.chain?.leaf.notBefore).max() ?? time)))
    }

    /// Today's refusals, what `check` would warn of at `start`, and renewals of which nothing is known.
    package func forecastFindings(from start: Date) -> [Finding] {
        let then = JudgedEndpoint(
            endpoint, observations: observations.map(\.observation), files: files, fleet: fleet, at: start)
        let blind = sightings.filter {
            lineage(of: $0) == nil && keyManager(of: $0) == nil && !endpoint.isRenewedByHand && !$0.chain.paths.isEmpty
        }
        let exposed = blind.flatMap { sighting in
            losses(HypotheticalChain(sighting.chain, leaf: .fresh), at: time).filter {
                !sighting.verdicts.lockedOut.contains($0)
            }
        }
        return lockouts + invalidChains + managedKeys + then.outlookFindings
            + exposed.distinct.map { audience in
                Finding(
                    .renewalUnknown, endpoint: endpoint.name, audience: audience, cause: "unnamed",
                    "A new key would lock users out of \(endpoint.name.label), and nothing tells whether its renewal keeps the key.",
                    fix: "Name the ACME client's file as the endpoint's `renewal`, or write `renewal: manual`.")
            }
    }
}
