import FoundationEssentials

/// One line of the record: a change, a decision of the hook, the gate or the webhook, an acknowledgement or an action.
package struct HistoryEntry: Sendable {
    package enum Kind: String, Sendable { case change, hook, gate, ack, silence, action, admission }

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
