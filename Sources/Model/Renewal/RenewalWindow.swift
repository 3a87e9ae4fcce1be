import FoundationEssentials

/// When a CA wants a certificate renewed, as ACME's renewal information (ARI, RFC 9773) gives it.
/// The state file stores it as JSON, so a new member must be optional.
package struct RenewalWindow: Codable, Equatable, Sendable {
    /// The fingerprint of the certificate.
    package let certificate: Pin
    package let start: Date
    package let end: Date
    package let explanation: String?
    /// The latest start that the CA has given for this certificate.
    package let latestStart: Date
    /// The CA does not want to be asked before this.
    package let nextQuery: Date

    package init(
        certificate: Pin, start: Date, end: Date, explanation: String?, after earlier: RenewalWindow?, nextQuery: Date
    ) {
        self.certificate = certificate
        self.start = start
        self.end = end
        self.explanation = explanation
        latestStart = max(start, earlier?.latestStart ?? start)
        self.nextQuery = nextQuery
    }
}
