import Checks
import FoundationEssentials
import Model
import Support

/// How a problem ended. Only the first means that it is gone.
package enum Ending: String, Codable, CaseIterable, Sendable { case recovered, waived, unwatched }

/// A finding over time: where it was seen, whether it flaps, how it ended, and what each channel has heard of it.
/// The state file stores it as JSON, so a new member must be optional.
package struct Problem: Codable, Sendable {
    package struct End: Codable, Sendable {
        package let ending: Ending
        package let time: Date
        let clock: Int
        /// The reason that was given to `ack`.
        var reason: String?
        /// The server serves what it did, and the pins on file have changed.
        var isByPins: Bool?
    }

    /// The latest. Its id is the problem's.
    @Boxed package internal(set) var finding: Finding
    package internal(set) var scope: Scope
    package internal(set) var state: AlertState
    /// The findings whose place it has taken, and that some channel has heard of.
    var earlier: [Finding] = []
    /// The addresses at which it has been seen, and not yet seen gone.
    var addresses: [String: FaultyAddress] = [:]
    /// The certificate that the hook found it in.
    var renewal: RenewedCertificate?
    /// The roots under which it was seen.
    var roots: String?
    /// The devices on which it was seen.
    var devices: [Device]?
    var flapping: Flapping = Flapping()
    /// A silence covered it in the last round.
    var isSilenced: Bool?
    /// The clock of the round that last saw it, and that round's time.
    package var seenClock: Int
    package var seenTime: Date
    package internal(set) var end: End?
    /// By the name of the channel's queue.
    var notices: [String: Notice] = [:]

    init(_ finding: Finding, scope: Scope, clock: Int, time: Date) {
        self.finding = finding
        self.scope = scope
        state = finding.state
        seenClock = clock
        seenTime = time
    }

    package var id: String { finding.id }
    package var isOpen: Bool { end == nil }
    var isOutage: Bool { isOpen && state == .outage }
    /// Some channel has yet to hear the latest.
    var isWaiting: Bool { notices.values.contains { !isOpen || $0.due != nil } }

    func isWaiting(for queue: String) -> Bool { notices[queue].map { !isOpen || $0.due != nil } ?? false }

    /// Goes on as `old` too: its end is told with this one's, under the ids and incidents that the channels know.
    mutating func absorb(_ old: Problem) {
        notices.merge(old.notices) { own, other in own.joined(with: other) }
        let sent = Set(notices.values.flatMap(\.sent).map(\.id)).subtracting([id])
        earlier = (old.earlier + [old.finding] + earlier).distinct(by: \.id).filter { sent.contains($0.id) }
    }
}

extension Finding {
    private static let kinds: [FindingCode: FindingCode] = [
        .invalidChain: .lockout, .renewalOverdue: .expiring, .pinSetExpired: .pinSetExpiring,
        .pinsMissing: .pinsUnreadable, .configRejected: .pinsUnreadable, .keyNotReused: .keyChanged,
    ]

    /// The place and the cause, less the key, the certificate or the error that shows it at the moment.
    var placeAndCause: [String?] {
        let kind = Finding.kinds[code] ?? code
        return [kind.rawValue, hostLabel, release?.app, release?.version, port == nil ? place?.file : nil]
    }

    /// Whether both are refusals at one endpoint that hit some of the same users.
    func refusesSameUsers(as other: Finding) -> Bool {
        guard isRefusal, other.isRefusal, host == other.host, port == other.port else { return false }
        return release == nil || other.release == nil || other.releases.contains(where: isAbout)
    }
}
