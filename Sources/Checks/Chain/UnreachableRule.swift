import Model
import Support
import Verdicts

/// Critical if no address completed a handshake; a warning if only some failed.
enum UnreachableRule: EndpointRule {
    static let questions: Questions = .reach

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        let label = endpoint.name.label
        guard !endpoint.evidence.isPending else {
            let finding = Finding(
                .notProbed, endpoint: endpoint.name, cause: "", "The daemon has not finished its first probes.",
                fix: "Wait for them.")
            return [finding.reporting(Gap(.notProbedYet, endpoint: endpoint.name))]
        }
        let failed = endpoint.evidence.observations.filter { $0.failure != nil }
        guard !failed.isEmpty else { return [] }
        let isTotal = failed.count == endpoint.evidence.observations.count
        let causes = failed.grouped(by: \.error).map { alike in
            let addresses = alike.compactMap(\.address)
            return (addresses.isEmpty ? "" : listed(addresses) + ": ") + (alike[0].error ?? "")
        }
        var gap = Gap(.noChain, endpoint: endpoint.name)
        gap.addresses = isTotal ? [] : failed.map(\.address)
        let finding = Finding(
            .unreachable, severity: isTotal ? .critical : .warning, endpoint: endpoint.name,
            addresses: failed.compactMap(\.address), cause: failed.compactMap(\.error).distinct.joined(),
            isTotal
                ? "\(label) did not complete a TLS handshake, so nobody can say who connects."
                : "\(label) was seen only in part, so some clients may be refused unseen.",
            detail: causes.joined(separator: "; ") + ".", fix: fix(for: failed, at: endpoint))
        return [finding.reporting(gap)]
    }

    private static func fix(for failed: [Observation], at endpoint: JudgedEndpoint) -> String {
        let isOnlyCutOff = failed.allSatisfy { if case .cutOff = $0.failure { true } else { false } }
        guard isOnlyCutOff, endpoint.settings.serves.isEmpty else {
            return "Check that the server is up and speaks TLS there, and that this machine can reach it."
        }
        let seen: Endpoint.KeyType = endpoint.chains.contains { $0.leaf.key.kind.family == "RSA" } ? .rsa : .ecdsa
        return "If the server has no other type of certificate, say so on its endpoint: `serves: [\(seen.rawValue)]`."
    }
}
