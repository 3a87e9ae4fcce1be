import FoundationEssentials
import Model

/// One message for one channel. It is stored in the outbox as JSON, so its members are part of the state format.
package struct Alert: Codable, Sendable {
    package enum Kind: String, Codable, Sendable { case firing, resolved }

    /// The same on every attempt to deliver it.
    package let id: String
    package let kind: Kind
    package let time: Date
    /// Gravest first, never empty.
    package let findings: [Finding]
    package var isReminder: Bool = false
    /// The causes, among these findings', that other findings still keep open.
    package var stillOpen: Set<String> = []

    package init(_ kind: Kind, _ findings: [Finding], at time: Date) {
        id = "msg_" + UUID().uuidString.lowercased().filter { $0 != "-" }
        self.kind = kind
        self.time = time
        self.findings = findings.gravestFirst
    }
}
