/// The findings of one look at one thing, such as an endpoint. An earlier finding that it lacks has ended,
/// unless the look could not have seen it.
package struct ScopeFindings: Sendable {
    package let scope: String
    package let findings: [Finding]
    package let isBlindTo: @Sendable (Finding) -> Bool

    package static let fleetScope: String = "fleet"
    package static let monitorScope: String = "monitor"
    package static let hookPrefix: String = "hook "

    package init(scope: String, findings: [Finding], isBlindTo: @escaping @Sendable (Finding) -> Bool = { _ in false })
    {
        self.scope = scope
        self.findings = findings
        self.isBlindTo = isBlindTo
    }
}

extension JudgedEndpoint {
    /// A lockout has not ended just because its server stopped answering, or its app file stopped parsing.
    /// During a mass failure, that one finding speaks for the endpoints' own.
    package func look(_ findings: [Finding], duringMassFailure isMass: Bool) -> ScopeFindings {
        let failed = Set(observations.map(\.observation).filter { $0.error != nil }.map(\.address))
        let open = Set(sightings.flatMap(\.verdicts).filter { $0.outcome == .unknown }.map(\.audience.name))
        let sawNothing = sightings.isEmpty
        let muted: Set<FindingCode> = isMass ? [.unreachable, .invalidChain, .incompleteChain] : []
        return ScopeFindings(scope: endpoint.name.description, findings: findings.filter { !muted.contains($0.code) }) {
            finding in
            if muted.contains(finding.code) { return true }
            guard finding.code != .unreachable, finding.change == nil else { return false }
            return sawNothing || finding.addresses.contains(where: failed.contains)
                || (failed.contains(nil) && !finding.addresses.isEmpty)
                || (finding.code == .lockout && finding.audience.map { open.contains($0.name) } == true)
        }
    }
}
