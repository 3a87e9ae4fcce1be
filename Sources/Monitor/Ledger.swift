import FoundationEssentials
import History
import OSSupport
import PinCore

/// The state file, shared by the threads of one process. With no path, it lasts only as long as the process.
///
/// A file that cannot be written, as on a full disk, must not silence the alerts. Rounds then go to a spare state
/// in memory, whose outbox is served too. The file catches up later, at the price of telling some things twice.
package final class Ledger: Sendable {
    private let state: Locked<StateFile>
    private let spare: Locked<StateFile>
    private let failure: Locked<InputError?> = Locked(nil)
    package let path: String?

    package init(path: String?) throws(InputError) {
        if let path { try Files.makeFolder(path.folder) }
        self.path = path
        (state, spare) = (Locked(try StateFile(path: path)), Locked(try StateFile(path: nil)))
    }

    /// Why the file last could not be written, until it takes a change again.
    package var trouble: InputError? { failure.withLock { $0 } }

    /// Runs `body` as one transaction, on the file if it can. It blocks.
    package func settle<Value>(_ body: (StateFile) throws(InputError) -> Value) throws(InputError) -> Value {
        do {
            return try state.withLock { state throws(InputError) in
                let before = state.writes
                let value = try state.transaction { () throws(InputError) in try body(state) }
                if state.writes != before { failure.withLock { $0 = nil } }
                return value
            }
        } catch {
            failure.withLock { $0 = error }
            return try spare.withLock { spare throws(InputError) in
                try spare.transaction { () throws(InputError) in try body(spare) }
            }
        }
    }

    package func read<Value>(_ body: (StateFile) throws(InputError) -> Value) throws(InputError) -> Value {
        try state.withLock { state throws(InputError) in try body(state) }
    }

    func nextAlert(for channel: String) throws(InputError) -> Alert? {
        if let alert = try spare.withLock({ spare throws(InputError) in try spare.nextAlert(for: channel) }) {
            return alert
        }
        return try read { state throws(InputError) in try state.nextAlert(for: channel) }
    }

    func remove(_ alert: Alert) throws(InputError) {
        for store in [spare, state] { try store.withLock { state throws(InputError) in try state.remove(alert) } }
    }
}

/// One round's findings, with the changes that the state file adds to them.
package struct Round: Sendable {
    package var findings: [HostPort: [Finding]] = [:]
    package var turnover: StateFile.Turnover = StateFile.Turnover()
}

extension StateFile {
    /// Stores what `assessments` saw and queues the alerts that follow. `watched` lists every endpoint if that is
    /// known, so that the problems of one that is no longer watched end.
    package func settle(
        _ assessments: [Assessment], beside others: [Look], watched: [HostPort]? = nil, isMassFailure: Bool,
        routes: [Route], at time: Date
    ) throws(InputError) -> Round {
        var round = Round()
        var looks = others
        for assessment in assessments {
            let findings = assessment.standingFindings(with: try track([assessment]))
            round.findings[assessment.endpoint.name] = findings
            looks.append(assessment.look(findings, duringMassFailure: isMassFailure))
        }
        if let watched {
            let kept = Set(watched.map(\.description) + [Look.fleetScope, Look.monitorScope])
            looks += try scopes().filter { !kept.contains($0) && !$0.contains(" ") }.map {
                Look(scope: $0, findings: [])
            }
        }
        round.turnover = try reconcile(looks, routes: routes, at: time)
        for (name, findings) in round.findings where findings.contains(where: { $0.severity > .info }) {
            round.findings[name] = findings.map { finding in
                var dated = finding
                dated.since = round.turnover.since[finding.id] ?? finding.since
                return dated
            }
        }
        return round
    }
}
