import FoundationEssentials

/// One line of the record: a change, a decision of the hook, the gate or the webhook, an acknowledgement or an action.
package struct HistoryEntry: Sendable {
    package enum Kind: String, CaseIterable, Sendable {
        case change, hook, gate, ack, silence, action, admission
        /// These are for the audit, and `history` does not list them.
        case force, waiver, period, key

        package static let listed: [Kind] = [.change, .hook, .gate, .ack, .silence, .action, .admission]
    }

    package let time: Date
    package let kind: Kind
    /// A finding's code for a change; otherwise what was decided, such as `installed` or `held-back`.
    package let code: String
    package let host: String?
    package let port: Int?
    package let message: String
    package var severity: Severity = .info
    /// The finding that it is, or that it acknowledges.
    package var id: String?
    package var change: Change?
    /// Who did it, and why. An earlier release recorded neither.
    package var person: String?
    package var reason: String?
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

    /// A hold on another machine.
    package init(reported hold: Finding, at time: Date) {
        self.init(
            time: time, kind: .hook, code: HookDecision.Action.heldBack.rawValue, endpoint: hold.endpoint,
            message: hold.headline)
        severity = hold.severity
        person = hold.machine.map { "the hook on " + $0 }
        reason = hold.detail
    }

    package var endpoint: HostPort? { HostPort(canonical: host, port: port) }

    /// A renewal was stopped, by the hook or by the admission webhook.
    package var isHold: Bool {
        kind == .hook && code == HookDecision.Action.heldBack.rawValue
            || kind == .admission && code == AdmissionOutcome.Action.denied.rawValue
    }
}
