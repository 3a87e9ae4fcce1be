import Checks
import FoundationEssentials
import Model
import Support
import Wording

/// The problems and the outbox of a state file of version 1, which stored worded messages.
package struct Version1 {
    /// A message in its outbox.
    package struct Message: Decodable {
        let kind: String
        let time: Date
        let findings: [Finding]
        let isReminder: Bool
    }

    /// A CA dates a certificate back by up to about this much.
    private static let backdating: Double = 2 * .hour

    private var problems: [String: Problem] = [:]
    private var channels: [String: ChannelRecord] = [:]

    package init() {}

    package mutating func add(open finding: Finding, scope: Scope) {
        let since = finding.since ?? .distantPast
        var problem = Problem(finding, scope: scope, clock: 0, time: since)
        if case .hook(let name) = scope {
            let start = finding.code == .renewalBlocked ? since - 1 : since - Version1.backdating
            let issued =
                [.renewalBlocked, .notDeployed].contains(finding.code)
                ? String(finding.subject.prefix { $0 != " " }) : nil
            let family = name.split(separator: " ").last.map(String.init) ?? ""
            problem.renewal =
                name.hasPrefix("files ")
                ? nil
                : RenewedCertificate(issued: issued, replacedEnd: finding.deadline, notBefore: start, family: family)
        } else if case .endpoint = scope, finding.change == nil {
            problem.addresses = Dictionary(finding.addresses.map { ($0, FaultyAddress()) }) { first, _ in first }
        }
        problems[finding.id] = problem
    }

    /// Call it when all open problems have been added. `incident` is the key that PagerDuty was given.
    package mutating func add(sent id: String, channel: String, severity: Severity, incident: String, at time: Date) {
        guard let problem = problems[id] else { return }
        channels[channel] = ChannelRecord()
        problems[id]?.notices[channel] = Notice(
            sent: [Notice.Sent(id: id, severity: severity)], state: problem.state, incident: incident, hasArrived: true,
            revision: 0, time: time)
    }

    /// Call it last, for each message in the order of the outbox.
    package mutating func add(unsent message: Message, channel: String) {
        channels[channel] = ChannelRecord()
        for finding in message.findings {
            var problem =
                problems[finding.id]
                ?? Problem(
                    finding, scope: finding.endpoint.map { .endpoint($0.description) } ?? .catalog, clock: 0,
                    time: message.time)
            if problems[finding.id] == nil || !problem.isOpen {
                problem.end = Problem.End(ending: .recovered, time: message.time, clock: 0)
            }
            var notice =
                problem.notices[channel]
                ?? Notice(
                    sent: [Notice.Sent(id: finding.id, severity: finding.severity)], state: problem.state,
                    incident: finding.causeKey,
                    hasArrived: true, revision: 0, time: message.time)
            if message.kind == Alert.Kind.firing.rawValue {
                notice.queue(message.isReminder ? .reminder : .news, clock: 0, at: message.time)
                notice.hasArrived = notice.hasArrived && message.isReminder
            }
            problem.notices[channel] = notice
            problems[finding.id] = problem
        }
    }

    package var converted: Problems {
        var all = problems
        let open = problems.values.filter(\.isOpen)
        let holds = open.filter { $0.scope.isHook && $0.finding.code == .renewalBlocked }
        for var problem in open where problem.finding.code != .hookIneffective {
            guard let hold = holds.first(where: { $0.scope == problem.scope }) else { continue }
            problem.finding.isHeldBack = true
            problem.state = problem.finding.state
            problem.renewal = hold.renewal
            for name in problem.notices.keys { problem.notices[name]?.state = problem.state }
            all[problem.id] = problem
        }
        // Version 1 called a lockout resolved when one wrong key replaced another.
        let outages = Dictionary(grouping: open.filter(\.isOutage), by: \.scope)
        for ended in problems.values where !ended.isOpen {
            guard let next = outages[ended.scope]?.first(where: { $0.finding.refusesSameUsers(as: ended.finding) })
            else { continue }
            all[next.id]?.absorb(ended)
            all[ended.id] = nil
        }
        return Problems(Array(all.values), channels: channels, clock: 1)
    }
}
