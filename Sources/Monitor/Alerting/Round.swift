import FoundationEssentials
import History
import PinCore

/// One round's findings, with the changes that the state file adds to them.
package struct Round: Sendable {
    package var findings: [HostPort: [Finding]] = [:]
    package var changes: StateFile.ProblemChanges = StateFile.ProblemChanges()
}

extension StateFile {
    /// Stores what `assessments` saw and queues the alerts that follow. `watched` lists every endpoint if that is
    /// known, so that the problems of one that is no longer watched end.
    package func settle(
        _ assessments: [JudgedEndpoint], beside others: [ScopeFindings], watched: [HostPort]? = nil,
        isMassFailure: Bool,
        routes: [AlertFilter], at time: Date
    ) throws(InputError) -> Round {
        var round = Round()
        var looks = others
        for assessment in assessments {
            let findings = assessment.standingFindings(with: try track([assessment]))
            round.findings[assessment.endpoint.name] = findings
            looks.append(assessment.look(findings, duringMassFailure: isMassFailure))
        }
        if let watched {
            let kept = Set(watched.map(\.description) + [ScopeFindings.fleetScope, ScopeFindings.monitorScope])
            looks += try scopes().filter { !kept.contains($0) && !$0.contains(" ") }.map {
                ScopeFindings(scope: $0, findings: [])
            }
        }
        round.changes = try reconcile(looks, routes: routes, at: time)
        for (name, findings) in round.findings where findings.contains(where: { $0.severity > .info }) {
            round.findings[name] = findings.map { finding in
                var dated = finding
                dated.since = round.changes.since[finding.id] ?? finding.since
                return dated
            }
        }
        return round
    }
}
