import FoundationEssentials
import Model
import Support
import Verdicts

/// The CA wants a certificate renewed sooner than it did, as before a revocation; or it could not be asked.
enum RenewalWindowRule: EndpointRule {
    /// CAs shift their windows by hours to spread their load, so only a move by this part of the lifetime counts.
    private static let leastMove: Double = 1.0 / 30
    /// No CA plans a renewal before this part of the lifetime. It stands in for a window that was not seen earlier.
    private static let earliestUsualStart: Double = 0.4

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        let leaves = endpoint.chains.map(\.leaf) + endpoint.files.lineages.compactMap(\.leaf)
        let moved = leaves.distinct.compactMap { leaf -> Finding? in
            guard let window = endpoint.evidence.renewalWindow(of: leaf),
                window.start
                    < max(
                        window.latestStart - leaf.lifetime * leastMove,
                        leaf.notBefore + leaf.lifetime * earliestUsualStart)
            else { return nil }
            var finding = Finding(
                .renewalMoved, endpoint: endpoint.name, subject: leaf.fingerprint.base64,
                cause: leaf.fingerprint.base64,
                .renewal(.windowMoved(window)))
            finding.deadline = window.end
            return finding
        }
        return moved
            + endpoint.evidence.windowFailures.prefix(1).map { cause in
                Finding(
                    .ariUnavailable, endpoint: endpoint.name, cause: cause,
                    .renewal(.windowUnknown(cause: cause))
                ).reporting(Gap(.renewalWindowUnknown, endpoint: endpoint.name))
            }
    }
}
