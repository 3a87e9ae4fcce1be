import Model
import Support
import Verdicts

/// A certificate that is out of date would take the place of one that is not. Some clients never look at its dates, but
/// the server has others.
enum OutOfDateRule: CandidateRule {
    static func findings(for judged: JudgedCandidate) -> [Finding] {
        let leaf = judged.candidate.chain.leaf
        guard !leaf.isCurrent(at: judged.time), judged.candidate.replaced?.leaf.isCurrent(at: judged.time) == true,
            let endpoint = judged.endpoints.first,
            judged.endpoints.allSatisfy({ InvalidChainRule.findings(for: $0).isEmpty })
        else { return [] }
        return [
            Finding(
                .invalidChain, endpoint: endpoint.name, subject: "out of date \(leaf.pin)",
                .candidate(.outOfDate(leaf)))
        ]
    }
}
