import FoundationEssentials
import Model
import Verdicts

/// What a forecast starts from.
enum ForecastBasis {
    /// The endpoint judged at the moment nearest `start` at which its certificate is valid, since a forecast takes
    /// later ones for renewed. If it could not be reached, its chain on disk stands in.
    static func endpoint(from seen: EndpointEvidence, catalog: ReleaseCatalog, start: Date) -> JudgedEndpoint {
        var evidence = seen
        if seen.chains.isEmpty,
            let chain = seen.files.installed.first?.chain
                ?? seen.files.lineages.lazy.compactMap(seen.files.newestChain).first
        {
            evidence.observations.append(Observation(endpoint: seen.endpoint.name, address: nil, chain: chain))
        }
        let leaves = evidence.chains.map(\.leaf)
        let latestStart = leaves.map(\.notBefore).max() ?? seen.time
        let time = leaves.allSatisfy { $0.isCurrent(at: start) } ? start : min(seen.time, max(start, latestStart))
        return JudgedEndpoint(evidence, catalog: catalog, at: time)
    }
}
