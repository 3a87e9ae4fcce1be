import Alerting
import FoundationEssentials
import Model
import Rules
import State
import Support
import Verdicts

/// Evidence on its way to being evaluated, tracked and committed. A timer makes one round, and the daemon many.
package struct Round: Sendable {
    package struct Outcome: Sendable {
        package let evaluation: Evaluation
        package let changes: StateFile.ProblemChanges
    }

    private let evidence: Evidence
    private let fleet: Fleet
    private let purpose: Purpose
    private let time: Date

    package init(_ evidence: Evidence, fleet: Fleet, purpose: Purpose, at time: Date) {
        self.evidence = evidence
        self.fleet = fleet
        self.purpose = purpose
        self.time = time
    }

    /// With no state, so nothing is compared with the past.
    package func evaluateAlone() -> Evaluation { Rules.evaluate(evidence, fleet: fleet, purpose: purpose, at: time) }

    /// Compares the chains with those that `state` remembers, and stores them. Call it in a transaction.
    func evaluate(remembering state: StateFile) throws(InputError) -> Evaluation {
        var whole = evidence
        whole.histories = try state.histories(of: evidence.endpoints.map(\.endpoint.name))
        let evaluation = Rules.evaluate(whole, fleet: fleet, purpose: purpose, at: time)
        try state.storeDrift(of: evaluation)
        return evaluation
    }

    /// Also opens and ends problems, and queues the alerts that follow. Call it in a transaction.
    package func commit(to state: StateFile, filters: [AlertFilter]) throws(InputError) -> Outcome {
        let evaluation = try evaluate(remembering: state)
        var updates = ScopeUpdate.all(in: evaluation)
        if purpose == .checkAll || purpose == .daemonReview {
            updates += ScopeUpdate.endingUnwatched(among: try state.scopes(), fleet: fleet)
        }
        return Outcome(evaluation: evaluation, changes: try state.reconcile(updates, filters: filters, at: time))
    }
}
