import FoundationEssentials
import Model
import Verdicts

/// What was found at one endpoint.
package struct EndpointResult: Sendable {
    package let judged: JudgedEndpoint
    package private(set) var findings: [Finding]
    package let gaps: [Gap]

    init(judged: JudgedEndpoint, findings: [Finding], gaps: [Gap]) {
        self.judged = judged
        self.findings = findings
        self.gaps = gaps
    }

    /// With the time at which each open problem was first seen, by its id.
    package func dated(_ since: [String: Date]) -> EndpointResult {
        var dated = self
        for index in findings.indices where findings[index].severity > .info {
            dated.findings[index].since = since[findings[index].id] ?? findings[index].since
        }
        return dated
    }
}

/// What was found of one candidate.
package struct CandidateResult: Sendable {
    package let candidate: Candidate
    package let endpoints: [JudgedEndpoint]
    package let findings: [Finding]
    package let gaps: [Gap]
}

/// What was found that is about no single endpoint.
package struct ScopeFindings: Sendable {
    package let scope: Scope
    package let findings: [Finding]
    package let gaps: [Gap]
    /// What the run does not look at in this scope.
    package internal(set) var unseen: Inputs = []

    func mapFindings(_ transform: (Finding) -> Finding) -> ScopeFindings {
        ScopeFindings(scope: scope, findings: findings.map(transform), gaps: gaps, unseen: unseen)
    }
}
