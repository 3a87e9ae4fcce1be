import Checks
import FoundationEssentials
import Model
import Support
import Verdicts

/// The latest that is known of one endpoint.
package struct EndpointStatus: Sendable {
    package let result: EndpointResult
    /// When every address last completed its handshakes.
    package let lastSuccess: Date?
    /// Nil until the endpoint has been probed.
    package let outlook: Outlook?

    package init(_ result: EndpointResult, lastSuccess earlier: Date? = nil, outlook kept: Outlook? = nil) {
        self.result = result
        lastSuccess = result.judged.observations.allSatisfy { $0.chain != nil } ? result.judged.time : earlier
        outlook =
            result.judged.evidence.isPending
            ? nil : kept.flatMap { $0.holds(for: result) ? $0 : nil } ?? Outlook(result)
    }

    package var judged: JudgedEndpoint { result.judged }
    package var evidence: EndpointEvidence { result.judged.evidence }
}

/// What lies ahead of one endpoint. It is costly to work out and seldom changes, so the daemon keeps it for an hour
/// while the chains and findings stay the same.
package struct Outlook: Sendable {
    package let events: [Event]
    /// The worst outcome of the live releases with a backup key, and with any new key. Nil if no chain was seen.
    package let spareKeyOutcomes: (backupKey: Outcome, newKey: Outcome)?
    private let time: Date
    private let chains: [Chain]
    private let findingIDs: [String]

    init(_ result: EndpointResult) {
        let endpoint = result.judged
        // The copy drops the spare capacity, which adds up over many endpoints.
        events = Forecast(for: endpoint, from: endpoint.time).events.map(\.self)
        spareKeyOutcomes = Coverage.spareKeyOutcomes(at: endpoint)
        time = endpoint.time
        chains = endpoint.chains.map(\.chain)
        findingIDs = result.findings.map(\.id)
    }

    /// A reload makes new chains, so it never holds across one.
    func holds(for result: EndpointResult) -> Bool {
        !chains.isEmpty && abs(result.judged.time.timeIntervalSince(time)) < .hour
            && chains.elementsEqual(result.judged.chains) { $0 === $1.chain } && findingIDs == result.findings.map(\.id)
    }
}
