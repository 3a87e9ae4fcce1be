import Checks
import FoundationEssentials
import Model
import Support
import Wording

/// One message for one channel, or one part of it.
package struct Alert: Sendable {
    package enum Kind: String, Sendable { case firing, resolved }

    /// Which problems share a message, in the order in which they are sent.
    package enum Topic: Codable, Hashable, Comparable, Sendable {
        /// An end at a host whose outage is about to be told. It goes first, so that the outage is the latest message.
        case endedBeforeOutage(Ending)
        case outage
        case hold
        case other
        /// An outage that ended before the channel could hear of it. Its end follows.
        case pastOutage
        case ended(Ending)
        case reminder

        package var ending: Ending? {
            switch self {
            case .ended(let ending), .endedBeforeOutage(let ending): ending
            default: nil
            }
        }
    }

    package struct Entry: Sendable {
        @Boxed package var finding: Finding
        package var state: AlertState
        package var time: Date
        package var isFlapping: Bool = false
        /// It ended because the pins on file changed, and not the server.
        package var isFixedByPins: Bool = false
        /// The incidents that it triggers or resolves.
        package var incidents: [String] = []
        /// The problem and the revision that arrive with it. Nil for a finding whose place another has taken.
        var problem: (id: String, revision: Int)?

        /// One for each release that its finding stands for. The problem has arrived with the last.
        package var perRelease: [Entry] {
            let findings = finding.perRelease
            return findings.indices.map { index in
                var single = self
                single.finding = findings[index]
                single.problem = index == findings.count - 1 ? problem : nil
                return single
            }
        }
    }

    package struct Part: Sendable {
        /// From 1.
        package let number: Int
        package let count: Int
        /// Of the whole alert.
        package let summary: String
        /// Findings that are in no part.
        package let omitted: Int

        package init(_ number: Int, of count: Int, summary: String, omitted: Int) {
            self.number = number
            self.count = count
            self.summary = summary
            self.omitted = omitted
        }
    }

    package let topic: Topic
    /// Most pressing first, never empty.
    package var entries: [Entry]
    /// Those that count as told when this part is, though it has no room for them.
    package var omittedEntries: [Entry] = []
    package var part: Part?
    /// Set if it is the rest of an alert.
    package internal(set) var earlierParts: (count: Int, summary: String)?
    /// The most pressing state in the whole alert.
    package let state: AlertState
    /// Of its latest news.
    package let time: Date
    /// The channel has heard all of it before.
    package var isReminder: Bool = false
    /// Since when the channel has taken nothing.
    package internal(set) var delayedSince: Date?
    /// The hosts at which the channel knows of an open outage.
    package internal(set) var hostsOut: [String] = []
    /// The problems' clock when it was made.
    var clock: Int = 0

    init(_ topic: Topic, entries: [Entry]) {
        self.topic = topic
        self.entries = entries
        state = entries.map(\.state).min() ?? .notice
        time = entries.map(\.time).max() ?? .distantPast
    }

    /// About a finding that is no tracked problem.
    package init(_ topic: Topic, _ finding: Finding, at time: Date) {
        self.init(
            topic,
            entries: [
                Entry(
                    finding: finding, state: finding.state, time: time, incidents: [finding.causeKey],
                    problem: (finding.id, 0))
            ])
    }

    package var ending: Ending? { topic.ending }
    package var kind: Kind { ending == nil ? .firing : .resolved }
    package var findings: [Finding] { entries.map(\.finding) }
    package var severity: Severity { entries.map(\.finding.severity).max() ?? .info }

    /// The same on every attempt to deliver the same news.
    package var id: String {
        let news = fingerprint(
            of: [kind.rawValue]
                + entries.map { "\($0.finding.id) \($0.problem?.revision ?? 0) \($0.time.timeIntervalSince1970)" })
        return "msg_" + (news + fingerprint(of: [news]) + fingerprint(of: [news, news])).prefix(32)
    }

    package func keeping(_ some: some Sequence<Entry>) -> Alert {
        var part = self
        part.entries = Array(some)
        return part
    }
}

extension Ending: Comparable {
    package static func < (left: Ending, right: Ending) -> Bool { left.rawValue < right.rawValue }
}
