import FoundationEssentials
import Model
import Support
import Verdicts

/// How one served chain is renewed.
package struct RenewalPlan {
    /// The lineage that has the chain's leaf, else its key, else its type of key, else the endpoint's first.
    package let lineage: Lineage?
    /// The CDN or cloud that serves it, by the config or by the certificate.
    package let provider: Provider?
    private let chain: Chain
    private let settings: Endpoint
    private let window: RenewalWindow?

    package init(of chain: Chain, at endpoint: JudgedEndpoint) {
        let leaf = chain.leaf
        let lineages = endpoint.files.lineages
        self.chain = chain
        settings = endpoint.settings
        window = endpoint.evidence.renewalWindow(of: leaf)
        // Some of the providers' CAs issue to ACME clients too.
        provider =
            settings.managedBy
            ?? (settings.isRenewedByHand || lineages.contains { $0.hasIssued(leaf) } ? nil : leaf.provider)
        lineage =
            lineages.first { $0.leaf == leaf } ?? lineages.first { $0.leaf?.pin == leaf.pin }
            ?? lineages.first { $0.leaf?.key.kind.family == leaf.key.kind.family } ?? lineages.first
    }

    /// The lineages that renew what is served; with nothing served, all of the endpoint's.
    static func lineages(of endpoint: JudgedEndpoint) -> [Lineage] {
        guard !endpoint.chains.isEmpty, endpoint.files.lineages.count > 1 else { return endpoint.files.lineages }
        return endpoint.chains.compactMap { RenewalPlan(of: $0.chain, at: endpoint).lineage }.distinct(by: \.identity)
    }

    package var authority: Endpoint.Authority { settings.authority ?? chain.authority }

    /// The key of a public CA's intermediate, which any renewal may replace. Nil under a private CA or a root.
    package var replaceableIssuer: Pin? {
        guard let issuer = chain.issuer, !issuer.isSelfSigned, authority != .private else { return nil }
        return issuer.pin
    }

    /// As the client's own settings have it.
    package var timeline: Timeline { timeline(firstDue: lineage?.due) }
    /// With the next renewal when the CA wants it, if it has said.
    package var expectedTimeline: Timeline { timeline(firstDue: window?.start ?? lineage?.due) }

    private func timeline(firstDue: Date?) -> Timeline {
        Timeline(
            leaf: chain.leaf,
            schedule: lineage?.schedule
                ?? (settings.isRenewedByHand
                    ? .byHand : provider?.schedule(for: chain.leaf, isPrivate: authority == .private) ?? .lastThird),
            cuts: LifetimeCut.all(for: authority), firstDue: firstDue)
    }

    /// The key that a renewal brings; nil if nothing tells.
    package var nextKey: LeafKey? {
        if let lineage { return lineage.nextKey.leaf }
        return provider?.hasOwnKey == false ? .fresh : nil
    }
}

extension JudgedEndpoint {
    /// The chains that a renewal can be modelled on: the lineage's newest, then the served ones.
    func knownChains(of lineage: Lineage) -> [Chain] {
        [files.newestChain(of: lineage)].compactMap(\.self) + chains.map(\.chain)
    }
}
