import Monitor
import OSSupport
import PinCore

/// One scheduled batch of probes, and the further probes that its news calls for. Their results are told together,
/// so that one cause makes one message although the schedule spreads its hosts over minutes.
struct Sweep {
    let observer: Observer
    let files: [HostPort: EndpointFiles]
    /// The latest standing of every endpoint.
    let standings: () -> [EndpointStatus]

    /// The assessments by their endpoints' positions.
    func run(_ indices: [Int], endpoints: [Endpoint], earlier: [JudgedEndpoint], wasMassFailure: Bool) async -> [Int:
        JudgedEndpoint]
    {
        var results: [Int: JudgedEndpoint] = [:]
        func probe(_ chosen: [Int]) async {
            guard !chosen.isEmpty else { return }
            for (index, result) in zip(chosen, await observer.assess(chosen.map { endpoints[$0] }, files: files)) {
                results[index] = result
            }
        }
        func others(_ isWanted: (JudgedEndpoint) -> Bool) -> [Int] {
            zip(endpoints.indices, standings()).filter { results[$0] == nil && isWanted($1.assessment) }.map(\.0)
        }
        await probe(indices)
        let pairs = zip(indices, earlier).compactMap { index, old in
            results[index].map { (index: index, old: old, new: $0) }
        }
        let failing = pairs.filter { $0.new.isFailing && (!$0.old.isFailing || $0.old.isPending) }.map(\.index)
        let leaving = Set(
            pairs.flatMap { $0.new.sightings.isEmpty ? [] : $0.old.servedKeys.subtracting($0.new.servedKeys) })
        if !leaving.isEmpty { await probe(others { !$0.servedKeys.isDisjoint(with: leaving) }) }
        if !failing.isEmpty {
            // A sample shows whether this is the start of a mass failure, without probing everything for one host.
            let sample = Array(others { !$0.isFailing }.shuffled().prefix(10))
            let doubtful = failing.filter { results[$0]?.needsConfirming == true }
            if !doubtful.isEmpty { await rest(seconds: 1) }
            await probe(doubtful + sample)
            if sample.count(where: { results[$0]?.isFailing == true }) * 2 > sample.count {
                await probe(others { !$0.isFailing })
            }
        }
        if wasMassFailure, pairs.contains(where: { $0.old.isFailing && !$0.new.isFailing }) {
            await probe(others(\.isFailing))
        }
        return results
    }
}

extension JudgedEndpoint {
    var isFailing: Bool { observations.contains { $0.suspectFailure != nil } }
    fileprivate var servedKeys: Set<Pin> { Set(sightings.flatMap(\.path).map(\.pin)) }
}
