import Model
import Verdicts

/// How a renewed chain differs from the one in use.
enum RenewalChangeRule: CandidateRule {
    static func findings(for judged: JudgedCandidate) -> [Finding] {
        let new = judged.candidate.chain
        guard let old = judged.candidate.replaced, old.leaf != new.leaf else { return [] }
        func record(_ chain: Chain) -> ChainRecord {
            ChainRecord(
                path: judged.catalog.path(of: chain, at: chain.leaf.nearestValidMoment(to: judged.time)) ?? chain.served
            )
        }
        let change = ChainChange(old: record(old), new: record(new), isRenewal: true)
        return judged.endpoints.flatMap(change.findings)
    }
}
