import Checks
import Model
import Planning
import Support
import Surveying
import System
import Verdicts

/// One scheduled batch of probes, and the further probes that its news calls for. Their results are told together,
/// so that one cause makes one message although the schedule spreads its hosts over minutes.
struct Sweep: Sendable {
    /// This many other endpoints show whether a failure is the start of a mass failure.
    private static let sampleSize: Int = 10

    /// A change that calls for more probes than this is probed by one sweep, which the schedule waits for. Otherwise each
    /// endpoint that falls due meanwhile would see the same change, and probe all the others again.
    private static let widestUsual: Int = 10
    /// With more endpoints than this, their extra samples are put off.
    private static let mostSampled: Int = 100

    let observer: Observer
    let catalog: ReleaseCatalog
    let files: [HostPort: EndpointFiles]
    /// Probed besides those that DNS gives.
    let faultyAddresses: [HostPort: [String]]
    /// Which sweep is the wide one, by the first of its positions. The watcher clears it once that is committed.
    let wideSweep: Locked<Int?>
    /// The latest status of every endpoint.
    let statuses: @Sendable () -> [EndpointStatus]
    let endpoints: [Endpoint]
    /// The evidence so far, by its endpoints' positions.
    var results: [Int: EndpointEvidence] = [:]

    /// `earlier` is what the endpoints at `indices` showed last time.
    mutating func run(_ indices: [Int], earlier: [EndpointEvidence], wasMassFailure: Bool) async {
        await probe(indices)
        let pairs = zip(indices, earlier).compactMap { index, old in
            results[index].map { (index: index, old: old, new: $0) }
        }
        let failing = pairs.filter { isFailing($0.new) && (!isFailing($0.old) || $0.old.isPending) }.map(\.index)
        let leaving = pairs.flatMap { $0.new.chains.isEmpty ? [] : $0.old.servedKeys.subtracting($0.new.servedKeys) }
        if !leaving.isEmpty { await probeOthers(serving: Set(leaving), as: indices[0]) }
        if !failing.isEmpty { await confirm(failing) }
        if wasMassFailure, pairs.contains(where: { isFailing($0.old) && !isFailing($0.new) }) {
            await probe(others(isFailing))
        }
    }

    /// A key that has left one endpoint may have left all that served it.
    private mutating func probeOthers(serving keys: Set<Pin>, as name: Int) async {
        var affected = others { !$0.servedKeys.isDisjoint(with: keys) }
        while affected.count > Sweep.widestUsual, !becomeWide(as: name) {
            while wideSweep.withLock({ $0 != nil }) { await rest(seconds: 0.1) }
            affected = others { !$0.servedKeys.isDisjoint(with: keys) }
        }
        if affected.count > Sweep.mostSampled {
            // Extra samples of thousands of hosts would delay the alert by many rounds, so they are put off. A host with
            // a problem still gets them, since one look at a pool could wrongly end it.
            let untroubled = Set(
                statuses().enumerated().filter {
                    $1.result.findings.allSatisfy {
                        $0.severity == .info || $0.addresses.isEmpty && $0.code != .nodesDisagree
                    }
                }.map(\.offset))
            await probe(affected.filter { untroubled.contains($0) }, putsOffSamples: true)
            affected.removeAll { untroubled.contains($0) }
        }
        await probe(affected)
    }

    /// Probes new failures again, beside a sample of the other endpoints, and all of those if most of the sample fails.
    private mutating func confirm(_ failing: [Int]) async {
        let sample = Array(others { !isFailing($0) }.shuffled().prefix(Sweep.sampleSize))
        let doubtful = failing.filter { results[$0]?.needsConfirming(in: catalog) == true }
        if !doubtful.isEmpty { await rest(seconds: 1) }
        await probe(doubtful + sample)
        if sample.compactMap({ results[$0] }).count(where: isFailing) * 2 > sample.count {
            await probe(others { !isFailing($0) })
        }
    }

    private mutating func probe(_ chosen: [Int], putsOffSamples: Bool = false) async {
        guard !chosen.isEmpty else { return }
        let seen = await observer.observe(
            chosen.map { endpoints[$0] }, files: files, also: faultyAddresses, putsOffSamples: putsOffSamples)
        for (index, evidence) in zip(chosen, seen) { results[index] = evidence }
    }

    /// The positions of the endpoints that this sweep has not probed, by what they showed last.
    private func others(_ isWanted: (EndpointEvidence) -> Bool) -> [Int] {
        zip(endpoints.indices, statuses()).filter { results[$0] == nil && isWanted($1.evidence) }.map(\.0)
    }

    private func isFailing(_ seen: EndpointEvidence) -> Bool { seen.isFailing(in: catalog) }

    private func becomeWide(as name: Int) -> Bool {
        wideSweep.withLock { wide in
            wide = wide ?? name
            return wide == name
        }
    }
}

extension EndpointEvidence {
    func isFailing(in catalog: ReleaseCatalog) -> Bool {
        observations.contains { $0.suspectFailure(in: catalog) != nil }
    }

    /// The keys of its leaves and of all that signed them.
    fileprivate var servedKeys: Set<Pin> { Set(chains.flatMap(\.signers.keys).map(\.pin)) }
}
