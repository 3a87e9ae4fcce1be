import Checks
import FoundationEssentials
import Model
import Support
import Wording

/// Decides which channels have news of which open problems, and in which incident each belongs.
package struct Queueing {
    /// Past this many wrong keys in a row, one more is no news.
    private static let mostUpdates: Int = 8
    /// An end that no channel would take for this long is dropped, so that the outbox stays bounded.
    private static let longestWait: Double = 30 * .day

    private let queues: [AlertQueue]
    private let silences: [Silence]
    private let time: Date

    package init(_ queues: [AlertQueue], silences: [Silence], at time: Date) {
        self.queues = queues
        self.silences = silences.filter { $0.until.map { $0 > time } ?? true }
        self.time = time
    }

    /// Queues the news and the reminders of the problems in `scopes`.
    package func queue(_ scopes: [Scope], in problems: inout Problems) {
        let holds = problems.openOfHook.filter {
            $0.finding.code == .renewalBlocked
        }
        for var problem in scopes.flatMap({ problems.open(in: $0) }) {
            let isSilenced: Bool? = silences.contains { $0.covers(problem.finding) } ? true : nil
            guard problem.isSilenced != isSilenced else { continue }
            problem.isSilenced = isSilenced
            problems[problem.id] = problem
        }
        for queue in queues {
            for scope in scopes { self.queue(scope, for: queue, holds: holds.map(\.id), in: &problems) }
            if queue.keepsIncidents { Incidents.assign(for: queue.name, in: &problems) }
        }
    }

    /// Drops the ended problems that have been told, and can no longer be said to flap.
    package func forgetEnded(in problems: inout Problems, interval: Double) {
        for problem in problems.all.filter({ !$0.isOpen }) {
            guard let end = problem.end else { continue }
            // An acknowledged hold is remembered for as long as a check could find it again.
            let last = end.reason == nil ? end.time : max(end.time, problem.finding.deadline ?? end.time)
            let kept = problem.notices.isEmpty ? Flapping.window(interval: interval) : Queueing.longestWait
            if time.timeIntervalSince(last) > kept { problems[problem.id] = nil }
        }
    }

    private func queue(_ scope: Scope, for queue: AlertQueue, holds: [String], in problems: inout Problems) {
        let open = problems.open(in: scope).filter { scope != .channels || $0.finding.subject != queue.name }
        let taken = open.filter { queue.filter.takes($0.finding) && $0.isSilenced != true }
        guard !taken.isEmpty else { return }
        let leads = (taken + holds.compactMap { problems[$0] }.filter { $0.notices[queue.name] != nil })
            .filter { $0.isOutage || $0.finding.code == .renewalBlocked }
        var hasOutageNews = false
        for var problem in taken {
            guard let notice = notice(of: problem, for: queue, leads: leads, clock: problems.nextClock) else {
                continue
            }
            hasOutageNews = hasOutageNews || (problem.isOutage && notice.due == .news)
            problem.notices[queue.name] = notice
            problems[problem.id] = problem
            problems.queueVersion += 1
        }
        if hasOutageNews, !queue.keepsIncidents { problems.restateOutages(in: scope, for: queue.name, at: time) }
    }

    /// Nil if the channel has nothing new to hear of it. `leads` are the outages and holds that it may be part of.
    private func notice(of problem: Problem, for queue: AlertQueue, leads: [Problem], clock: Int) -> Notice? {
        let finding = problem.finding
        let sent = Notice.Sent(id: finding.id, severity: finding.severity)
        guard var notice = problem.notices[queue.name] else {
            return firstNotice(of: problem, sent: sent, for: queue, leads: leads, clock: clock)
        }
        let isFlapping = problem.flapping.isFlapping
        let isUpdate =
            !notice.sent.contains { $0.id == sent.id } && notice.sent.count < Queueing.mostUpdates && !isFlapping
        let devices = finding.release?.part?.devices
        let hasSpread = notice.devices.map { sent in devices?.allSatisfy(sent.contains) != true } ?? false
        let mustPage = notice.state != problem.state || notice.sent.allSatisfy { $0.severity < sent.severity }
        if isUpdate || hasSpread || mustPage || (isFlapping && !notice.saysFlapping) {
            if mustPage { notice.startIncident() }
            notice.queue(.news, clock: clock, at: time)
        } else if notice.due == nil, let period = queue.filter.reminder,
            abs(time.timeIntervalSince(notice.time)) > period,
            finding.severity == .critical || !problem.scope.isHook
        {
            // A hook's warnings tell of one moment, so they are not repeated.
            notice.queue(.reminder, clock: clock, at: time)
        } else if notice.due == nil || notice.sent.last == sent || notice.sent.count >= Queueing.mostUpdates {
            return nil
        }
        notice.sent = notice.sent.filter { $0 != sent } + [sent]
        notice.state = problem.state
        notice.saysFlapping = isFlapping
        notice.devices = devices.flatMap { own in notice.devices.map { ($0 + own).distinct } }
        return notice
    }

    private func firstNotice(
        of problem: Problem, sent: Notice.Sent, for queue: AlertQueue, leads: [Problem], clock: Int
    ) -> Notice? {
        let finding = problem.finding
        var notice = Notice(
            sent: [sent], state: problem.state, saysFlapping: problem.flapping.isFlapping, due: .news, revision: clock,
            time: time)
        notice.devices = finding.release?.part?.devices
        let isHold = finding.code == .renewalBlocked
        let partOf =
            problem.isOutage
            ? []
            : leads.filter { lead in
                lead.id != problem.id
                    && (isHold ? lead.finding.cause == finding.cause : finding.isPart(of: lead.finding))
                    && (!finding.isHeldBack || isHold || lead.scope == problem.scope)
            }
        guard !partOf.isEmpty else { return notice }
        // A further finding of a hold that has been told sends no message. It joins that incident, and ends with it.
        let arrived = partOf.compactMap { $0.notices[queue.name] }.first { $0.state == .held && $0.due != .news }
        if problem.state == .held {
            guard let arrived else { return notice }
            notice.due = nil
            notice.hasArrived = true
            notice.incident = arrived.incident
            return notice
        }
        // A finding that is part of an outage or a hold opens no incident of its own, unless it outlasts that.
        return queue.keepsIncidents || arrived != nil ? nil : notice
    }
}

extension Problems {
    mutating func restateOutages(in scope: Scope, for queue: String, at time: Date) {
        for var problem in open(in: scope)
        where problem.isOutage && problem.isSilenced != true && problem.notices[queue] != nil
            && problem.notices[queue]?.due != .news
        {
            problem.notices[queue]?.queue(.restatement, clock: nextClock, at: time)
            self[problem.id] = problem
        }
    }
}
