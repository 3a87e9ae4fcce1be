import FoundationEssentials
import Model
import Support

/// What one channel has heard of one problem, and what it has yet to hear. The outbox holds these and no messages, so
/// it grows only with the number of problems, and each message is worded from the state at the time of sending.
struct Notice: Codable, Sendable {
    enum Due: String, Codable, Sendable {
        case news
        /// The channel knows it. It is sent again with other news of its host, so that the latest message lists all of
        /// the host's outages.
        case restatement
        case reminder
    }

    struct Sent: Codable, Hashable, Sendable {
        let id: String
        let severity: Severity
    }

    /// A pager that is down for long is not sent more incidents than this for one problem.
    private static let mostIncidents: Int = 16

    /// Oldest first.
    var sent: [Sent] = []
    var state: AlertState
    var saysFlapping: Bool = false
    /// The devices that it has heard of. Nil if it has heard of the whole release.
    var devices: [Device]?
    /// The key under which a pager knows it, and those that it had before.
    var incident: String?
    var earlierIncidents: [String] = []
    /// Nil once the channel has taken it.
    var due: Due?
    /// The channel has taken a message of the present incident.
    var hasArrived: Bool = false
    /// The channel refused its latest news for good.
    var wasRefused: Bool?
    /// The clock of its last change. A delivery counts only for the revision that was sent.
    var revision: Int
    /// When it was last queued.
    var time: Date

    private enum CodingKeys: String, CodingKey {
        case state, saysFlapping, devices, incident, earlierIncidents, due, hasArrived, wasRefused, revision, time
        case sent = "told"
    }

    var incidents: [String] { earlierIncidents + [incident].compactMap(\.self) }

    mutating func queue(_ reason: Due, clock: Int, at moment: Date) {
        due = due == .news ? .news : reason
        revision = clock
        time = moment
    }

    /// The problem is back before its end was known to have arrived, so it is news whether that did or not.
    mutating func reopen(clock: Int, at moment: Date) {
        startIncident()
        queue(.news, clock: clock, at: moment)
    }

    /// What follows must page, even if the incident so far has been acknowledged.
    mutating func startIncident() {
        earlierIncidents = Array(incidents.suffix(Notice.mostIncidents))
        incident = nil
        hasArrived = false
    }

    /// With what the channel heard of an earlier form of the problem.
    func joined(with old: Notice) -> Notice {
        var joined = self
        joined.sent = (old.sent + sent).distinct
        joined.earlierIncidents = (old.incidents + earlierIncidents).distinct.filter { $0 != incident }
        return joined
    }
}
