import Checks
import FoundationEssentials
import Model
import Support
import Verdicts
import Wording

/// What one round changed.
package struct ProblemChanges: Sendable {
    package var started: [Finding] = []
    package var ended: [(finding: Finding, ending: Ending)] = []
    /// When each problem that it saw began, by its id.
    package var since: [String: Date] = [:]
    /// The open problems whose files it had to skip. That gap is only `info`, so they must count in the status.
    package var hidden: [Finding] = []

    package init() {}
}

/// Opens, updates and ends problems by what one round saw. It sends nothing: the `Outbox` does, from its result.
package struct Tracker {
    /// The problems' clock before the round looked at anything. What has been seen since is newer than its evidence.
    private let startClock: Int
    private let time: Date
    private let window: Double
    private let lowest: Severity
    private var changes: ProblemChanges = ProblemChanges()

    /// Findings below `lowest` are no problems. `interval` is the time between two looks.
    package static func track(
        _ updates: [ScopeUpdate], in problems: inout Problems, startClock: Int, lowest: Severity = .warning,
        interval: Double, at time: Date
    ) -> ProblemChanges {
        var tracker = Tracker(
            startClock: startClock, time: time, window: Flapping.window(interval: interval), lowest: lowest)
        for update in updates { tracker.apply(update, to: &problems) }
        tracker.settleHookProblems(by: updates, in: &problems)
        return tracker.changes
    }

    private mutating func apply(_ update: ScopeUpdate, to problems: inout Problems) {
        let findings = problems.align(with: update, at: time)
        let known = problems.ids(in: update.scope)
        let ended = Dictionary(
            grouping: known.compactMap { problems[$0] }.filter { !$0.isOpen }, by: \.finding.placeAndCause)
        var seen: Set<String> = []
        var opened: [String] = []
        for finding in findings where finding.severity >= lowest && finding.waiver == nil {
            let id = finding.id

            let before = problems[id]
            // What has become `info` is waived first, for the channels that take no `info`.
            if finding.severity == .info, let before, before.finding.severity > .info, before.isOpen || before.isWaiting
            {
                continue
            }
            seen.insert(id)
            if let before, before.isOpen {
                see(finding, again: before, by: update, in: &problems)
            } else {
                let alike =
                    finding.change != nil || finding.severity == .info || ended.isEmpty
                    ? [] : ended[finding.placeAndCause] ?? []
                let past =
                    before
                    ?? alike.lazy.compactMap { [problems] in problems[$0.id] }.first { $0.end?.ending == .recovered }
                if open(finding, after: past, by: update, in: &problems) { opened.append(id) }
            }
        }
        for whole in update.findings where whole.group != nil && !seen.contains(whole.id) {
            changes.since[whole.id] = whole.perRelease.compactMap { changes.since[$0.id] }.min()
        }
        for id in known where !seen.contains(id) {
            guard let problem = problems[id], problem.isOpen, problem.seenClock <= startClock else { continue }
            miss(problem, by: update, opened: opened, in: &problems)
        }
    }

    private mutating func see(
        _ finding: Finding, again before: Problem, by update: ScopeUpdate, in problems: inout Problems
    ) {
        var problem = before
        problem.finding = finding
        problem.finding.since = before.finding.since
        problem.state = finding.state
        problem.devices = update.devices(of: finding)
        problem.flapping.noteBadLook(hadEnded: false, at: time, window: window)
        if update.scope.isHook {
            problem.scope = update.scope
            problem.renewal = update.renewal
        }
        update.noteAddresses(of: &problem, mayClear: before.seenClock <= startClock, at: time)
        problem.seenClock = problems.nextClock
        problem.seenTime = time
        changes.since[finding.id] = problem.finding.since
        if before.finding.severity != finding.severity { changes.started.append(problem.finding) }
        if problem.isStoredAlike(before) {
            problems.noteSeen(problem, id: finding.id)
        } else {
            problems[finding.id] = problem
        }
    }

    /// `past` is a problem of the same place and cause that has ended. False if it ended after this look began.
    private mutating func open(
        _ finding: Finding, after past: Problem?, by update: ScopeUpdate, in problems: inout Problems
    ) -> Bool {
        var problem = Problem(finding, scope: update.scope, clock: problems.nextClock, time: time)
        problem.finding.since = finding.since ?? Date(iso: time.iso)
        problem.renewal = update.renewal
        problem.devices = update.devices(of: finding)
        if finding.code == .invalidChain { problem.roots = update.catalog.roots.label }
        if var past, let end = past.end {
            let isKnown = past.id == finding.id || past.earlier.contains { $0.id == finding.id }
            guard end.clock <= startClock || !isKnown || update.scope.isHook else { return false }
            if end.ending == .recovered, abs(time.timeIntervalSince(end.time)) < window, !update.scope.isHook {
                problem.flapping = past.flapping
                problem.flapping.noteBadLook(hadEnded: true, at: time, window: window)
            }
            for name in past.notices.keys { past.notices[name]?.reopen(clock: problems.nextClock, at: time) }
            problem.absorb(past)
            problems[past.id] = nil
            problems.queueVersion += 1
        }
        update.noteAddresses(of: &problem, mayClear: false, at: time)
        problems[finding.id] = problem
        changes.since[finding.id] = problem.finding.since
        changes.started.append(problem.finding)
        return true
    }

    /// The look did not find `before`.
    private mutating func miss(_ before: Problem, by update: ScopeUpdate, opened: [String], in problems: inout Problems)
    {
        var problem = before
        guard let ending = update.ending(of: &problem, at: time) else {
            if update.isHiddenBySkippedFiles(problem.finding) { changes.hidden.append(problem.finding) }
            if problem.addresses != before.addresses || problem.renewal != before.renewal {
                problems[problem.id] = problem
            }
            return
        }
        if let next = successor(of: problem, opened: ending == .recovered ? opened : [], in: problems) {
            return merge(problem, into: next, in: &problems)
        }
        guard
            ending != .recovered || problem.flapping.noteGoodLook(lastSeen: problem.seenTime, at: time, window: window)
        else {
            problem.addresses = before.addresses
            problems[problem.id] = problem
            return
        }
        end(problem, as: ending, in: &problems)
        if ending == .recovered, update.isFixedByPins(problem.finding) { problems[problem.id]?.end?.isByPins = true }
    }

    /// The open problem that `problem` has turned into: the same users refused in another way, the same fault with
    /// another key or error, or the outage that it warned of.
    private func successor(of problem: Problem, opened: [String], in problems: Problems) -> Problem? {
        let finding = problem.finding
        guard finding.severity > .info else { return nil }
        let new = opened.compactMap { problems[$0] }.filter { $0.finding.severity > .info }
        if finding.isRefusal,
            let same = problems.open(in: problem.scope).first(where: {
                $0.id != problem.id && $0.finding.refusesSameUsers(as: finding) && $0.seenClock >= problem.seenClock
            })
        {
            return same
        }
        guard !new.isEmpty, finding.change == nil || problem.scope.isHook else { return nil }
        let cause = finding.placeAndCause
        if let same = new.first(where: { $0.finding.placeAndCause == cause }) { return same }
        if problem.scope.isHook { return new.first { $0.finding.severity == .critical } }
        guard problem.state == .atRisk || problem.state == .held, finding.port != nil else { return nil }
        return new.first { $0.isOutage && $0.finding.release == finding.release } ?? new.first(where: \.isOutage)
    }

    private mutating func merge(_ problem: Problem, into successor: Problem, in problems: inout Problems) {
        var next = successor
        next.absorb(problem)
        if next.state == problem.state, next.finding.change == nil {
            next.finding.since = [next.finding.since, problem.finding.since].compactMap(\.self).min()
            changes.since[next.id] = next.finding.since
            if next.flapping == Flapping() { next.flapping = problem.flapping }
            next.flapping.noteBadLook(hadEnded: false, at: time, window: window)
        }
        problems[problem.id] = nil
        problems[next.id] = next
        problems.queueVersion += 1
    }

    private mutating func end(_ problem: Problem, as ending: Ending, in problems: inout Problems) {
        problems.end(problem, as: ending, at: time)
        changes.ended.append((problem.finding, ending))
    }

    /// The hook may not run again for months, so probes end its problems too.
    private mutating func settleHookProblems(by updates: [ScopeUpdate], in problems: inout Problems) {
        let ofHook = problems.openOfHook
        guard !ofHook.isEmpty else { return }
        let byScope = Dictionary(updates.map { ($0.scope, $0) }) { first, _ in first }
        for problem in ofHook where problem.seenClock <= startClock {
            guard let scope = problem.endpointScope, let update = byScope[scope], let result = update.result else {
                continue
            }
            guard !update.waives(problem.finding, at: time) else {
                end(problem, as: .waived, in: &problems)
                continue
            }
            switch HookFollowUp(problem, result: result, open: problems.open(in: scope)).outcome {
            case .becomes(let next): merge(problem, into: next, in: &problems)
            case .fixed: end(problem, as: .recovered, in: &problems)
            case .stands: break
            }
        }
    }
}

extension Problems {
    mutating func end(_ open: Problem, as ending: Ending, reason: String? = nil, at time: Date) {
        var problem = open
        problem.end = Problem.End(ending: ending, time: time, clock: nextClock, reason: reason)
        for name in problem.notices.keys { problem.notices[name]?.revision = nextClock }
        self[problem.id] = problem
        queueVersion += 1
    }
}

extension Problem {
    fileprivate func isStoredAlike(_ other: Problem) -> Bool {
        devices == other.devices && finding.isSeenHarmless == other.finding.isSeenHarmless
            && (finding.words, finding.severity, finding.addresses, finding.release) == (
                other.finding.words, other.finding.severity, other.finding.addresses, other.finding.release
            )
            && (state, scope, addresses, flapping, renewal, finding.owner)
                == (other.state, other.scope, other.addresses, other.flapping, other.renewal, other.finding.owner)
    }
}
