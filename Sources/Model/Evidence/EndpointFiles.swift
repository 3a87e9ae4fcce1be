import FoundationEssentials

/// What is on disk for one endpoint.
package struct EndpointFiles: Sendable {
    /// The copy that the hook guards.
    package struct InstalledPair: Sendable {
        package let folder: String
        package let chain: Chain
        package let key: KeyFile?

        package init(folder: String, chain: Chain, key: KeyFile?) {
            self.folder = folder
            self.chain = chain
            self.key = key
        }
    }

    package var lineages: [Lineage] = []
    /// The newest chain of each lineage, by its leaf.
    package var issued: [Certificate: Chain] = [:]
    package var installed: [InstalledPair] = []
    /// The earlier and present chains that are still on disk with their keys, each leaf first.
    package var archivedChains: [[Certificate]] = []
    /// Private keys of earlier and present certificates, newest first.
    package var archivedKeys: [KeyFile] = []
    /// Another machine reports a lineage for it.
    package var isRenewedElsewhere: Bool = false
    /// A renewal has only just happened, and the server is still given time to take it up.
    package var isSettling: Bool = false
    /// Where the releases' packages hold the endpoint's present, earlier and spare keys.
    package var keyHits: [KeyHit] = []
    /// What should be there and could not be read.
    package var gaps: [Gap] = []

    package init() {}

    /// The installed copies of its certificates.
    package func installed(from lineage: Lineage) -> [InstalledPair] {
        installed.filter { lineage.mayHaveIssued($0.chain.leaf, among: lineages) }
    }

    /// Less the lineages that were only discovered, and have nothing to do with what is served. Machines gather those of
    /// sites that have moved.
    package func related(to served: [Certificate], at time: Date) -> EndpointFiles {
        guard lineages.contains(where: \.isDiscovered) else { return self }
        let hasNamed = lineages.contains { !$0.isDiscovered }
        var changed = self
        changed.lineages.removeAll { lineage in
            guard lineage.isDiscovered, !lineage.guardState.isSetUp else { return false }
            guard !served.isEmpty else { return hasNamed || lineage.leaf?.hasExpired(at: time) == true }
            return !served.contains(where: lineage.mayRenew)
        }
        return changed
    }

    /// Only what the ACME clients' files show, for a run that judges pins and no server.
    package var ofLineages: EndpointFiles {
        var bare = EndpointFiles()
        (bare.lineages, bare.issued) = (lineages.filter { !$0.isDiscovered }, issued)
        return bare
    }

    package func newestChain(of lineage: Lineage) -> Chain? { lineage.leaf.flatMap { issued[$0] } }
}
