import Model
import Verdicts

/// A lineage's newest certificate, which is not the one in the hook's folder, reviewed as the hook would review it.
package struct PendingRenewal {
    let review: CandidateReview
    let installed: EndpointFiles.InstalledPair

    /// Nil if the folder has that certificate, a later one or another site's.
    package init?(of lineage: Lineage, at endpoint: JudgedEndpoint) {
        guard let issued = endpoint.files.newestChain(of: lineage),
            let behind = endpoint.files.installed(from: lineage).first(where: { pair in
                let leaf = pair.chain.leaf
                return issued.leaf != leaf && issued.leaf.notBefore >= leaf.notBefore
                    && issued.leaf.sharesName(with: leaf)
            })
        else { return nil }
        installed = behind
        let others = endpoint.catalog.pinnedEndpoints(named: issued.leaf.hostNames).filter { $0.host != endpoint.host }
        let covered = issued.leaf.covers(endpoint.host) || others.isEmpty ? [endpoint.settings] : []
        var candidate = Candidate(issued, for: covered + others, replacing: behind.chain)
        candidate.files = endpoint.files
        let time = max(endpoint.time, issued.leaf.notBefore)
        review = CandidateReview(candidate, as: .renewal, in: endpoint.catalog, at: time)
    }

    package var isHeldBack: Bool { !review.decision.isSafe }
}
