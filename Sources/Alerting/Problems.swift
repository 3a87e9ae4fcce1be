import Checks
import FoundationEssentials
import Model
import Support
import Wording

/// Every problem that is open, or whose end has yet to be told or remembered. It notes what changes, so that storage
/// writes only that.
package struct Problems: Sendable {
    /// What differs from the stored form.
    package struct Unsaved: Sendable {
        package var changed: Set<String> = []
        /// Seen again, and otherwise the same.
        package var seen: Set<String> = []
    }

    /// Counts the transactions that changed something. It orders looks and messages, whatever the time of day does.
    package private(set) var clock: Int
    package private(set) var unsaved: Unsaved = Unsaved()
    /// Grows whenever something may have been queued.
    package internal(set) var queueVersion: Int = 0
    /// By the name of their queue.
    package var channels: [String: ChannelRecord] { didSet { isTouched = isTouched || channels != oldValue } }
    private var byID: [String: Problem] = [:]
    private var byScope: [Scope: Set<String>] = [:]
    private var waitingIDs: Set<String> = []
    private var isTouched: Bool = false

    package init(_ problems: [Problem] = [], channels: [String: ChannelRecord] = [:], clock: Int = 0) {
        self.channels = channels
        self.clock = clock
        for problem in problems { self[problem.id] = problem }
        unsaved = Unsaved()
        isTouched = false
    }

    /// The clock that the present transaction will have.
    package var nextClock: Int { clock + 1 }
    package var all: some Collection<Problem> { byID.values }
    package var scopes: [Scope] { Array(byScope.keys) }
    var waiting: [Problem] { waitingIDs.compactMap { byID[$0] } }

    func hasWaiting(for queue: String) -> Bool { waitingIDs.contains { byID[$0]?.isWaiting(for: queue) == true } }
    var openOfHook: [Problem] { scopes.filter(\.isHook).flatMap { self.open(in: $0) } }

    package func ids(in scope: Scope) -> [String] { byScope[scope]?.sorted() ?? [] }
    package func open(in scope: Scope) -> [Problem] { ids(in: scope).compactMap { byID[$0] }.filter(\.isOpen) }

    package internal(set) subscript(id: String) -> Problem? {
        get { byID[id] }
        set {
            if let old = byID[id]?.scope, old != newValue?.scope {
                byScope[old]?.remove(id)
                if byScope[old]?.isEmpty == true { byScope[old] = nil }
            }
            if let newValue { byScope[newValue.scope, default: []].insert(id) }
            if newValue?.isWaiting == true { waitingIDs.insert(id) } else { waitingIDs.remove(id) }
            byID[id] = newValue
            unsaved.changed.insert(id)
            isTouched = true
        }
    }

    /// Takes a problem in which nothing that matters has changed but the time at which it was seen.
    mutating func noteSeen(_ problem: Problem, id: String) {
        byID[id] = problem
        unsaved.seen.insert(id)
        isTouched = true
    }

    /// Ends a transaction.
    package mutating func advanceClock() {
        if isTouched { clock += 1 }
        isTouched = false
    }

    package mutating func markSaved() { unsaved = Unsaved() }

    /// Takes what another process has stored.
    package mutating func replace(with stored: Problems) {
        let version = queueVersion
        self = stored
        queueVersion = version + 1
    }

    /// Whether a round has seen one of the scope's problems, or its end, since `startClock`.
    package func hasNews(of scope: Scope, since startClock: Int) -> Bool {
        ids(in: scope).compactMap { byID[$0] }.contains { max($0.seenClock, $0.end?.clock ?? 0) > startClock }
    }

    /// The addresses to probe besides those that DNS gives, since only they can show a problem gone. Unless users are
    /// refused there, one is given up after its grace.
    package func faultyAddresses(of endpoint: Endpoint, at time: Date) -> [String] {
        guard !endpoint.isRedirected else { return [] }
        return open(in: .endpoint(endpoint.name.description)).flatMap { problem in
            problem.addresses.filter { !$1.isConfigured && (problem.isOutage || !$1.isPastGrace(at: time)) }.keys
                .sorted()
        }.distinct
    }
}

extension Problems {
    /// State files of format 2 know a flaw in pins by its sentence. Such a problem keeps its id until it ends.
    package func keepingIDs(in evaluation: Evaluation) -> Evaluation {
        func stored(_ finding: Finding) -> Finding? {
            guard case .pins = finding.fact, let file = finding.place?.file, self[finding.id] == nil else { return nil }
            var worded = finding
            worded.subject = "\(file) \(finding.headline)"
            return self[worded.id]?.isOpen == true ? worded : nil
        }
        let hasAny = evaluation.general.contains { $0.findings.contains { stored($0) != nil } }
        return hasAny ? evaluation.mapGeneralFindings { stored($0) ?? $0 } : evaluation
    }
}
