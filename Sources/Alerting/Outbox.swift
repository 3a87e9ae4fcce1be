import Checks
import FoundationEssentials
import Model
import Support

/// One queue's view of the problems: the alerts that wait for it, and what follows from a delivery.
package struct Outbox {
    /// After this many seconds, the other channels are told that one fails.
    private static let longestSilentFailure: Double = 900

    private let queue: AlertQueue
    private var name: String { queue.name }

    package init(_ queue: AlertQueue) { self.queue = queue }

    package func hasWaiting(in problems: Problems) -> Bool { problems.hasWaiting(for: name) }

    /// How many alerts wait.
    package func count(in problems: Problems) -> Int { Set(topics(in: problems).map(\.topic)).count }

    /// The most pressing alert whose topic is wanted.
    package func next(in problems: Problems, where isWanted: (Alert.Topic) -> Bool = { _ in true }) -> Alert? {
        let waiting = topics(in: problems)
        guard let topic = waiting.map(\.topic).filter(isWanted).min() else { return nil }
        var chosen = waiting.filter { $0.topic == topic }.map(\.problem)
        let record = problems.channels[name]
        var unfinished = record?.unfinished.flatMap { $0.topic == topic ? $0 : nil }
        if let clock = unfinished?.clock {
            let rest = chosen.filter { ($0.notices[name]?.revision ?? 0) <= clock }
            if rest.isEmpty { unfinished = nil } else { chosen = rest }
        }
        let isEnd = chosen[0].end != nil && topic != .pastOutage
        let kept = isEnd && queue.keepsIncidents ? incidentsInUse(in: problems) : []
        var alert = Alert(
            topic,
            entries: chosen.sorted(by: Outbox.isMorePressing).flatMap { entries(of: $0, isEnd: isEnd, keeping: kept) })
        alert.isReminder = !isEnd && chosen.allSatisfy { $0.notices[name]?.due != .news }
        alert.earlierParts = unfinished.map { ($0.partsSent, $0.summary) }
        alert.delayedSince = record?.failingSince
        alert.hostsOut = outages(in: problems).compactMap(\.finding.hostLabel).distinct.sorted()
        alert.clock = unfinished?.clock ?? problems.clock
        return alert
    }

    /// All that the channel has heard of what is open, for a service that forgets.
    package func everythingOpen(in problems: Problems) -> Alert? {
        let open = problems.all.filter(\.isOpen).sorted(by: Outbox.isMorePressing)
        let entries = open.flatMap { problem in
            toldFindings(of: problem).map { Alert.Entry(finding: $0, state: problem.state, time: problem.seenTime) }
        }
        return entries.isEmpty ? nil : Alert(.reminder, entries: entries)
    }

    /// The channel has taken `alert`, or has refused it for good.
    package func markDelivered(_ alert: Alert, wasRefused: Bool = false, in problems: inout Problems, at time: Date) {
        var ended: [Problem] = []
        for (id, revision) in (alert.entries + alert.omittedEntries).compactMap(\.problem) {
            guard var problem = problems[id], problem.notices[name]?.revision == revision else { continue }
            if alert.kind == .resolved {
                problem.notices[name] = nil
                ended.append(problem)
            } else {
                problem.notices[name]?.due = nil
                problem.notices[name]?.hasArrived = true
                problem.notices[name]?.wasRefused = wasRefused ? true : nil
            }
            problems[id] = problem
        }
        if !queue.keepsIncidents, !ended.isEmpty {
            let related = RelatedOutages(of: ended)
            for scope in outages(in: problems).filter(related.includes).map(\.scope).distinct {
                problems.restateOutages(in: scope, for: name, at: time)
            }
        }
        if let part = alert.part, part.number < part.count {
            problems.channels[name]?.unfinished = ChannelRecord.Unfinished(
                topic: alert.topic, clock: alert.clock, summary: part.summary, partsSent: part.number)
        } else if problems.channels[name]?.unfinished?.topic == alert.topic {
            problems.channels[name]?.unfinished = nil
        }
        if problems.channels[name]?.failingSince != nil, !hasWaiting(in: problems) {
            problems.channels[name]?.failingSince = nil
        }
    }

    /// Why people cannot count on this channel, if they cannot.
    package func trouble(in problems: Problems, at time: Date) -> String? {
        if problems.all.contains(where: { $0.isOpen && $0.notices[name]?.wasRefused == true }) {
            return "refused the alert of a problem that is still open"
        }
        guard let since = problems.channels[name]?.failingSince,
            time.timeIntervalSince(since) > Outbox.longestSilentFailure, hasWaiting(in: problems)
        else { return nil }
        return "has taken no alert since \(since.iso)"
    }

    package func markFailed(in problems: inout Problems, at time: Date) {
        if problems.channels[name]?.failingSince == nil { problems.channels[name]?.failingSince = time }
    }

    private func topics(in problems: Problems) -> [(problem: Problem, topic: Alert.Topic)] {
        let waiting = problems.waiting.filter { $0.isWaiting(for: name) }
        let news = waiting.filter { $0.isOpen && $0.notices[name]?.due != .reminder }
        let outages = news.filter { $0.notices[name]?.state == .outage }
        let outHosts = Set(outages.compactMap(\.finding.host))
        let heldHosts = Set(news.filter { $0.state == .held }.compactMap(\.finding.host))
        return waiting.compactMap { problem in
            guard let notice = problem.notices[name] else { return nil }
            let host = problem.finding.host
            if let ending = problem.end?.ending {
                if notice.state == .outage, notice.due == .news, !notice.hasArrived { return (problem, .pastOutage) }
                let isEarly =
                    !queue.keepsIncidents
                    && (host.map(outHosts.contains) ?? (!outages.isEmpty && RelatedOutages.isGeneral(problem)))
                return (problem, isEarly ? .endedBeforeOutage(ending) : .ended(ending))
            }
            if notice.due == .reminder { return (problem, .reminder) }
            if notice.state <= .held { return (problem, notice.state == .outage ? .outage : .hold) }
            // What else is new at that host goes in the same message.
            guard let host, !queue.keepsIncidents else { return (problem, .other) }
            return (problem, outHosts.contains(host) ? .outage : heldHosts.contains(host) ? .hold : .other)
        }
    }

    /// An end lists every finding that the channel has heard of, so that a program can close each by its id.
    private func entries(of problem: Problem, isEnd: Bool, keeping kept: Set<String>) -> [Alert.Entry] {
        guard let notice = problem.notices[name] else { return [] }
        let sent = toldFindings(of: problem)
        let findings = isEnd ? Array(sent.reversed().distinct(by: \.id).reversed()) : sent.suffix(1)
        let incidents = isEnd ? notice.incidents.filter { !kept.contains($0) } : [notice.incident].compactMap(\.self)
        var entries = (findings.isEmpty ? [problem.finding] : findings).map {
            Alert.Entry(
                finding: $0, state: notice.state, time: problem.end?.time ?? notice.time,
                isFlapping: problem.flapping.isFlapping, isFixedByPins: isEnd && problem.end?.isByPins == true,
                incidents: incidents)
        }
        entries[entries.count - 1].problem = (problem.id, notice.revision)
        return entries
    }

    /// Each at the severity at which it was told.
    private func toldFindings(of problem: Problem) -> [Finding] {
        let known = [problem.finding] + problem.earlier
        return (problem.notices[name]?.sent ?? []).compactMap { sent in
            var finding = known.first { $0.id == sent.id }
            finding?.severity = sent.severity
            return finding
        }
    }

    private func outages(in problems: Problems) -> [Problem] {
        problems.all.filter { $0.isOutage && $0.notices[name] != nil }
    }

    /// An incident is resolved with the last of its problems.
    private func incidentsInUse(in problems: Problems) -> Set<String> {
        Set(problems.all.filter(\.isOpen).flatMap { $0.notices[name]?.incidents ?? [] })
    }

    private static func isMorePressing(_ left: Problem, _ right: Problem) -> Bool {
        let (one, other) = (left.finding, right.finding)
        let first = (
            min(left.state, .atRisk), other.severity, left.state, one.code.rank, one.host ?? "", one.release?.app ?? ""
        )
        let second = (
            min(right.state, .atRisk), one.severity, right.state, other.code.rank, other.host ?? "",
            other.release?.app ?? ""
        )
        guard first == second else { return first < second }
        let versions = (one.release?.version ?? "", other.release?.version ?? "")
        return versions.0 == versions.1
            ? (one.port ?? 0, one.subject) < (other.port ?? 0, other.subject) : isOlder(versions.0, than: versions.1)
    }
}

/// The outages that some ends could be mistaken for: those at the same hosts, or all of them after a gap in the apps
/// or the network.
private struct RelatedOutages {
    private let hosts: Set<String>
    private let includesAll: Bool

    init(of ended: [Problem]) {
        hosts = Set(ended.compactMap(\.finding.host))
        includesAll = ended.contains(where: RelatedOutages.isGeneral)
    }

    static func isGeneral(_ problem: Problem) -> Bool {
        problem.finding.host == nil && problem.state == .blind && problem.scope != .stateFile
            && problem.scope != .channels
    }

    func includes(_ outage: Problem) -> Bool { includesAll || outage.finding.host.map(hosts.contains) == true }
}
