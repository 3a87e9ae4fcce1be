import FoundationEssentials
import Model
import Rules
import Support
import Verdicts

/// The latest that is known of one endpoint.
package struct EndpointStatus: Sendable {
    /// What lies ahead. It is dear to work out and seldom changes, so it is made when first asked for, and kept
    /// for an hour while the chains and findings stay.
    package struct Outlook: Sendable {
        package let events: [Event]
        /// The worst outcome of the live releases with a backup key, and with any new key. Nil if no chain was seen.
        package let spareKeyOutcomes: (backupKey: Outcome, newKey: Outcome)?
        let time: Date

        init(_ endpoint: JudgedEndpoint) {
            events = Forecast(for: endpoint, from: endpoint.time).events
            spareKeyOutcomes = Coverage.spareKeyOutcomes(at: endpoint)
            time = endpoint.time
        }
    }

    package let result: EndpointResult
    /// When every address last completed its handshakes.
    package let lastSuccess: Date?
    package internal(set) var outlook: Outlook?

    package init(_ result: EndpointResult, after earlier: EndpointStatus? = nil) {
        self.result = result
        lastSuccess =
            result.judged.observations.allSatisfy { $0.chain != nil } ? result.judged.time : earlier?.lastSuccess
        if let earlier { keepOutlook(of: earlier) }
    }

    package var judged: JudgedEndpoint { result.judged }
    package var evidence: EndpointEvidence { result.judged.evidence }

    /// Takes over what was worked out for `earlier`, if that still holds. A reload makes new chains, so it never
    /// crosses one.
    package mutating func keepOutlook(of earlier: EndpointStatus) {
        guard let kept = earlier.outlook, earlier.judged.name == judged.name,
            earlier.result.findings.elementsEqual(result.findings, by: { $0.id == $1.id }),
            !judged.chains.isEmpty || earlier.judged.time == judged.time,
            abs(judged.time.timeIntervalSince(kept.time)) < .hour,
            earlier.judged.chains.elementsEqual(judged.chains, by: { $0.chain === $1.chain })
        else { return }
        outlook = kept
    }
}
