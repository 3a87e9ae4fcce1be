import FoundationEssentials
import Model
import Support
import Verdicts

/// The CA wants a certificate renewed sooner than it did, as before a revocation; or it could not be asked.
enum RenewalWindowRule: EndpointRule {
    static let questions: Questions = .renewal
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
                "The CA has moved the renewal of \(endpoint.name.label) forward, to between \(window.start.day) and \(window.end.day).",
                detail: "It may be about to revoke the certificate."
                    + (window.explanation.map { " It explains that at \($0)." } ?? ""),
                fix: "Renew it in that time, with a key that the releases pin.")
            finding.deadline = window.end
            return finding
        }
        return moved
            + endpoint.evidence.windowFailures.prefix(1).map { cause in
                Finding(
                    .ariUnavailable, endpoint: endpoint.name, cause: cause,
                    "The CA could not be asked when it wants \(endpoint.name.label) renewed, so that date is the client's own or an earlier answer.",
                    detail: "The query failed: \(cause).",
                    fix: "Nothing. `acme_directory: none` on the endpoint turns the query off."
                ).reporting(Gap(.renewalWindowUnknown, endpoint: endpoint.name))
            }
    }
}
