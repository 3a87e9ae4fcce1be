import FoundationEssentials
import Support

/// One line of the record: a change, a decision of the hook, the gate or the webhook, an acknowledgement or an action.
package struct HistoryEntry: Sendable {
    package enum Kind: String, CaseIterable, Sendable {
        case change, hook, gate, ack, silence, action, admission
        /// These are for the audit, and `history` does not list them.
        case force, waiver, period, key

        package static let listed: [Kind] = [.change, .hook, .gate, .ack, .silence, .action, .admission]
    }

    package fileprivate(set) var time: Date
    package let kind: Kind
    /// A finding's code for a change; otherwise what was decided, such as `installed` or `held-back`.
    package let code: String
    package let host: String?
    package let port: Int?
    package let message: String
    package var severity: Severity = .info
    /// The finding that it is, or that it acknowledges.
    package var id: String?
    package var change: Transition?
    /// Who did it, and why. An earlier release recorded neither.
    package var person: String?
    package var reason: String?
    /// The pin of the key that an action was about.
    package var key: String?
    /// A change that warns, and that nobody has acknowledged.
    package var isOpen: Bool = false

    package init(time: Date, kind: Kind, code: String, host: String?, port: Int?, message: String) {
        self.time = time
        self.kind = kind
        self.code = code
        self.host = host
        self.port = port
        self.message = message
    }
}

extension HistoryEntry {
    package init(time: Date, kind: Kind, code: String, endpoint: HostPort?, message: String) {
        self.init(time: time, kind: kind, code: code, host: endpoint?.host.name, port: endpoint?.port, message: message)
    }

    package var endpoint: HostPort? { HostPort(canonical: host, port: port) }
}

extension [HistoryEntry] {
    /// These are in the order of their writing. One that is dated after `now` was written while the clock was ahead, and
    /// gets the time of the next that was not.
    package func backdated(to now: Date) -> [HistoryEntry] {
        var entries = self
        var next = now
        for index in indices.reversed() {
            if entries[index].time > now { entries[index].time = next } else { next = entries[index].time }
        }
        return entries
    }
}
