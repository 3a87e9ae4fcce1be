import Model
import Verdicts

/// How an endpoint's valid chains differ from those that the state file remembers.
package struct Drift: Sendable {
    /// What to remember from now on. Nil if it is unchanged.
    package let memory: ChainMemory?
    /// The changes that were seen for the first time.
    package let news: [Finding]
    /// Those, and the earlier ones that nobody has acknowledged.
    let findings: [Finding]

    init(of endpoint: JudgedEndpoint, since history: EndpointHistory) {
        let valid = endpoint.chains.filter { $0.hasValidPath && $0.leaf.covers(endpoint.host) }
        let records = valid.map { ChainRecord(path: $0.path) }
        var updated = history.memory
        news =
            updated.see(records).flatMap { old, new in
                ChainChange(old: old, new: new, isRenewal: false).findings(at: endpoint).map { change in
                    var finding = change
                    finding.addresses = zip(valid, records).filter { $1 == new }.flatMap(\.0.addresses)
                    finding.since = endpoint.time
                    return finding
                }
            }
            .merged
        memory = updated == history.memory ? nil : updated
        findings = history.openChanges + news
    }
}
