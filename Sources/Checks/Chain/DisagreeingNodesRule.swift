import Model
import Support
import Verdicts

/// Addresses serve different keys of one type, or the servers behind one address serve different chains.
enum DisagreeingNodesRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.filter(\.isLive).grouped(by: \.leaf.key.kind.family).compactMap { family in
            let keys = family.grouped(by: \.leaf.pin)
            let name = family[0].leaf.key.kind.family
            let pools = family.flatMap(\.addresses).grouped(by: \.self).filter { $0.count > 1 }.map { $0[0] }
            let outcomes = Set(
                pools.isEmpty ? [] : family.map { $0.verdicts.outcomes + [$0.fault?.outcome ?? .connects] })
            guard keys.count > 1 || outcomes.count > 1 else {
                return partial(family.filter { $0.lacksItsType }, at: endpoint)
            }
            let served = keys.map { ($0[0].leaf.pin, $0.flatMap(\.addresses).distinct) }
            return Finding(
                .nodesDisagree, endpoint: endpoint.name, addresses: family.flatMap(\.addresses).distinct, subject: name,
                .chain(.nodesDisagree(type: name, keys: served, pools: pools)))
        }
    }

    /// `chains` are of one type, which some server behind their addresses lacks.
    private static func partial(_ chains: [ServedChain], at endpoint: JudgedEndpoint) -> Finding? {
        guard let name = chains.first?.leaf.key.kind.family else { return nil }
        let addresses = chains.flatMap(\.addresses).distinct
        return Finding(
            .nodesDisagree, endpoint: endpoint.name, addresses: addresses, subject: name,
            .chain(.typeOnSomeNodes(name)))
    }
}
