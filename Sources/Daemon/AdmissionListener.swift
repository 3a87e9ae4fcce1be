import Checks
import Config
import FoundationEssentials
import Kubernetes
import Loading
import Model
import Monitor
import Review
import Support
import System

/// The listener that a Kubernetes API server asks. It serves nothing else, and logs no part of a request but names.
final class AdmissionListener: Sendable {
    private struct Backlog {
        var outcomes: [AdmissionOutcome] = []
        var isBusy: Bool = false
    }

    /// The API server keeps a connection for 90 seconds, and a request on one that is just being closed would fail.
    static let settings: HTTPServer.Settings = HTTPServer.Settings(bodyLimit: Limits.admissionBytes, idleSeconds: 100)
    private static let mostWaiting: Int = 1000

    private let store: SnapshotStore
    private let log: Log
    private let backlog: Locked<Backlog> = Locked(Backlog())

    init(store: SnapshotStore, log: Log) {
        self.store = store
        self.log = log
    }

    /// Every decision has been stored.
    var isIdle: Bool { backlog.withLock { !$0.isBusy } }

    func respond(to request: Request) -> Response {
        if request.path == "/healthz" { return Response(body: "ok\n") }
        guard request.path == "/admit" else { return .error(404, "there is no such page") }
        guard request.method == "POST" else { return .error(405, "only POST is served", headers: ["Allow": "POST"]) }
        guard let admission = store.snapshot.withLock({ $0.admission }) else {
            return .error(503, "the daemon is starting")
        }
        let asked: AdmissionRequest
        do { asked = try AdmissionRequest(request.body) } catch { return .error(400, error.description) }
        let reply = admission.answer(asked)
        if let outcome = reply.outcome, !asked.isDryRun { record(outcome) }
        if reply.denial != nil, !asked.isDryRun { log("\(asked.user) was denied the deletion of \(asked.name)") }
        return Response(type: "application/json", body: reply.json(answering: asked).compact)
    }

    /// The answer does not wait for the state file, except for a second after an override, which is logged too.
    private func record(_ outcome: AdmissionOutcome) {
        let (starts, isLost) = backlog.withLock { backlog in
            let last = backlog.outcomes.last { $0.scope == outcome.scope }
            let isRepeat = last?.subject == outcome.subject && last?.action == outcome.action
            let isLost =
                !isRepeat && backlog.outcomes.count >= AdmissionListener.mostWaiting && outcome.action != .overridden
            if !isRepeat, !isLost { backlog.outcomes.append(outcome) }
            defer { backlog.isBusy = true }
            return (!backlog.isBusy, isLost)
        }
        if isLost { log("\(outcome.object) was \(outcome.action.rawValue), and too much is waiting to record that") }
        if starts {
            startThread { [self] in
                Tuning.lowerThisThreadsPriority()
                while let next = takeNext() { commit(next) }
            }
        }
        guard outcome.action == .overridden else { return }
        log("\(outcome.object) with the key \(outcome.key) was admitted by annotation, for \(outcome.user)")
        let deadline = steadySeconds() + 1
        while !isIdle, steadySeconds() < deadline { pause(seconds: 0.005) }
    }

    private func takeNext() -> AdmissionOutcome? {
        backlog.withLock { backlog in
            backlog.isBusy = !backlog.outcomes.isEmpty
            return backlog.isBusy ? backlog.outcomes.removeFirst() : nil
        }
    }

    private func commit(_ outcome: AdmissionOutcome) {
        let (catalog, config, queues) = store.snapshot.withLock { ($0.catalog, $0.loaded.config, $0.queues) }
        let round = Round(.admission(outcome), catalog: catalog, config: config, start: .atCommit, at: Date())
        do {
            let done = try round.commit(to: store.state, queues: queues)
            log(done.changes, in: done.evaluation)
        } catch {
            log("\(outcome.object) was \(outcome.action.rawValue), and that could not be recorded: \(error)")
        }
    }
}
