import Config
import History
import OSSupport
import PinCore

extension LoadedConfig {
    /// Judges a candidate offline, for `hosts` or for every pinned host that it covers.
    package func gate(_ candidate: Candidate, hosts: [TypedHost], replacing old: Candidate?) throws -> Evaluation {
        let time = options.time
        let endpoints = hosts.isEmpty ? pinnedEndpoints(named: candidate.leaf.hostNames) : endpoints(for: hosts)
        let chain = try candidate.chain(from: try chainBuilder())
        let assessments = endpoints.map { JudgedEndpoint(candidate: chain, for: $0, fleet: fleet, at: time) }
        var findings = candidate.key.flatMap { keyMismatch(leaf: candidate.leaf, key: $0) }.map { [$0] } ?? []
        if let old { findings += fleet.droppedNames(from: old.leaf, to: candidate.leaf, known: listed.map(\.host)) }
        guard !endpoints.isEmpty || !errors.isEmpty || findings.contains(where: { $0.severity == .critical }) else {
            let names = candidate.leaf.hostNames.isEmpty ? "no name" : PinCore.listed(candidate.leaf.hostNames)
            throw InputError(
                file: candidate.file, "is for \(names), and no app pins any such host; give the HOST to judge it for")
        }
        findings +=
            assessments.flatMap(\.findings) + notices + fleet.sourceFindings(for: endpoints.map(\.host), at: time)
        findings += unfetchedRemotePins
        let waived = Evaluation(time: time, fleet: fleet, findings: findings)
        let decision =
            waived.worst == .critical
            ? "refused" : assessments.flatMap(\.observations).contains(where: \.isUndecided) ? "unknown" : "passed"
        let entries = entries(
            .gate, decision, about: endpoints.map(\.name), leaf: candidate.leaf, findings: waived.findings)
        var errors = errors
        _ = withStateFile(errors: &errors) { state throws(InputError) in
            try state.record(entries, key: candidate.leaf.pin)
        }
        return Evaluation(
            time: time, fleet: fleet, observations: assessments.flatMap(\.observations), findings: findings,
            errors: errors)
    }

    func pinnedEndpoints(named names: [String]) -> [Endpoint] {
        let byHost = Dictionary(grouping: listed, by: \.host)
        return fleet.pinnedHosts(named: names, known: listed.map(\.host)).flatMap {
            byHost[$0] ?? [Endpoint(HostPort($0))]
        }
    }
}
