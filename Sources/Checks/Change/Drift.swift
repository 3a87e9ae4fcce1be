import Model
import Support
import Verdicts

/// How an endpoint's valid chains differ from those that the state file remembers.
package struct Drift: Sendable {
    /// What to remember from now on. Nil if it is unchanged.
    package let memory: ChainMemory?
    /// The changes that were seen for the first time.
    package let news: [Finding]
    /// The open changes that the server has gone back on.
    package let undone: [Finding]
    /// The news, and the earlier changes that are still open.
    let findings: [Finding]

    init(of endpoint: JudgedEndpoint, since history: EndpointHistory) {
        let valid = endpoint.chains.filter { $0.hasValidPath && $0.leaf.covers(endpoint.host) }
        let records = valid.map { ChainRecord(path: $0.path) }
        var updated = history.memory
        news =
            updated.see(records).flatMap { old, new in
                ChainChange(old: old, new: new, isRenewal: false, history: history).findings(at: endpoint).map {
                    change in
                    var finding = change
                    finding.addresses = zip(valid, records).filter { $1 == new }.flatMap(\.0.addresses)
                    finding.since = endpoint.time
                    return finding
                }
            }
            .merged.filter { change in !history.openChanges.contains { $0.id == change.id } }
        if !history.isLookOutdated, !endpoint.chains.isEmpty {
            var addresses = updated.addresses ?? AddressMemory()
            addresses.see(endpoint.evidence.observations)
            updated.addresses = addresses
            let isWhole =
                !endpoint.settings.isRedirected && endpoint.evidence.observations.allSatisfy { $0.chain != nil }
            updated.latestKeys = (endpoint.chains.map(\.leaf.pin.base64) + (isWhole ? [] : history.memory.currentKeys))
                .distinct.sorted()
        }
        memory = updated == history.memory ? nil : updated
        let undone = Drift.undone(in: history, at: endpoint, serving: records)
        self.undone = undone
        findings = history.openChanges.filter { change in !undone.contains { $0.id == change.id } } + news
    }

    /// Where it was seen, what a change brought is served no more, and an earlier or a pinned key is.
    private static func undone(in history: EndpointHistory, at endpoint: JudgedEndpoint, serving records: [ChainRecord])
        -> [Finding]
    {
        let observations = endpoint.evidence.observations
        guard !history.openChanges.isEmpty, !history.isLookOutdated, records.count == endpoint.chains.count,
            observations.allSatisfy({ $0.chain != nil })
        else { return [] }
        let served = Set(records.flatMap(\.path).map(\.pin))
        let isLeafPinned = endpoint.pinsInUse.contains { pin in records.contains { $0.key == pin.pin.base64 } }
        return history.openChanges.filter { finding in
            let earlier = history.openChanges.filter { $0.code == finding.code }.compactMap(\.change?.old)
            guard FindingCode.chainChanges.contains(finding.code), let change = finding.change else { return false }
            return !served.contains(change.new) && finding.addresses.allSatisfy(observations.map(\.address).contains)
                && (earlier.contains(where: served.contains) || (finding.code == .keyChanged && isLeafPinned))
        }
    }
}
