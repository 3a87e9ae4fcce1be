import Model
import Support
import Verdicts

/// Critical if no address completed a handshake; a warning if only some failed.
enum UnreachableRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard !endpoint.evidence.isPending else {
            let finding = Finding(
                .notProbed, endpoint: endpoint.name, cause: "", .chain(.notProbed))
            return [finding.reporting(Gap(.notProbedYet, endpoint: endpoint.name))]
        }
        let failed = endpoint.evidence.observations.filter { $0.failure != nil }
        guard !failed.isEmpty else { return [] }
        let isTotal = failed.count == endpoint.evidence.observations.count
        let causes = failed.grouped(by: \.error).map { ($0.compactMap(\.address), $0[0].error ?? "") }
        var gap = Gap(.noChain, endpoint: endpoint.name)
        gap.addresses = isTotal ? [] : failed.map(\.address)
        let finding = Finding(
            .unreachable, severity: isTotal ? .critical : .warning, endpoint: endpoint.name,
            addresses: failed.compactMap(\.address), cause: failed.compactMap(\.error).distinct.joined(),
            .chain(
                .unreachable(
                    causes, isTotal: isTotal, seenType: onlyType(despite: failed, at: endpoint),
                    likely: endpoint.settings.startTLS == nil ? StartTLS(port: endpoint.name.port) : nil)))
        return [finding.reporting(gap)]
    }

    /// The type of certificate that was seen, if the server may simply have no other.
    private static func onlyType(despite failed: [Observation], at endpoint: JudgedEndpoint) -> Endpoint.KeyType? {
        let isOnlyCutOff = failed.allSatisfy { if case .cutOff = $0.failure { true } else { false } }
        guard isOnlyCutOff, endpoint.settings.serves.isEmpty else { return nil }
        return endpoint.chains.contains { $0.leaf.key.kind.family == "RSA" } ? .rsa : .ecdsa
    }
}
