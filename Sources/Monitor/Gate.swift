import FoundationEssentials
import OSSupport
import PinCore

extension Setup {
    /// Judges a candidate offline, for `hosts` or for every pinned host that it covers.
    package func gate(_ candidate: Candidate, hosts: [TypedHost], replacing old: Candidate?) throws -> Report {
        let time = options.time
        let endpoints = hosts.isEmpty ? pinnedEndpoints(coveredBy: candidate.leaf) : endpoints(for: hosts)
        let assessments = assess(try candidate.chain(from: try chainBuilder()), for: endpoints, at: time)
        var findings = candidate.key.flatMap { keyMismatch(leaf: candidate.leaf, key: $0) }.map { [$0] } ?? []
        if let old { findings += fleet.droppedNames(from: old.leaf, to: candidate.leaf, known: listed.map(\.host)) }
        guard !endpoints.isEmpty || !errors.isEmpty || findings.contains(where: { $0.severity == .critical }) else {
            let names = candidate.leaf.hostNames.isEmpty ? "no name" : PinCore.listed(candidate.leaf.hostNames)
            throw InputError(
                file: candidate.file, "is for \(names), and no app pins any such host; give the HOST to judge it for")
        }
        findings += assessments.flatMap(\.findings) + fleet.sourceFindings(for: endpoints.map(\.host), at: time)
        return Report(
            time: time, fleet: fleet, observations: assessments.flatMap(\.observations), findings: findings,
            errors: errors)
    }

    func pinnedEndpoints(coveredBy leaf: Certificate) -> [Endpoint] {
        let byHost = Dictionary(grouping: listed, by: \.host)
        return fleet.pinnedHosts(coveredBy: leaf, known: listed.map(\.host)).flatMap {
            byHost[$0] ?? [Endpoint(HostPort($0))]
        }
    }

    func assess(_ chain: Chain, for endpoints: [Endpoint], at time: Date) -> [Assessment] {
        endpoints.map { endpoint in
            let observation = Observation(endpoint: endpoint.name, address: nil, chain: chain)
            return Assessment(endpoint, observations: [observation], fleet: fleet, at: time)
        }
    }
}
