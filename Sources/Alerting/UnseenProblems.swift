import Checks
import FoundationEssentials
import Model
import Support
import Wording

/// The open problems that no probe shows: what the hook found, and faults at addresses that have gone. They count in
/// a check, and `ack` can end them.
package enum UnseenProblems {
    /// As findings. With `hosts`, only those that bear on them.
    package static func findings(in problems: Problems, hosts: Set<String>? = nil) -> [Finding] {
        let open = problems.all.filter {
            $0.isOpen && $0.isUnseen
        }
        .filter { problem in hosts.map { problem.finding.host.map($0.contains) ?? false } ?? true }
        // The faults of a held renewal hurt nobody, so the hold speaks for them.
        return open.filter { $0.state != .held || $0.finding.code == .renewalBlocked }.sorted { $0.id < $1.id }.map {
            problem in
            guard problem.scope.isHook else {
                return problem.scope == .channels ? problem.finding : missingAddressNote(on: problem)
            }
            var finding = problem.finding
            let reasons = problems.open(in: problem.scope).filter {
                $0.state == .held && $0.finding.severity == .critical && $0.id != problem.id
            }
            if finding.code == .renewalBlocked, finding.detail == nil, !reasons.isEmpty {
                finding.words.detail = FindingGroup.groups(of: reasons.map(\.finding)).map(\.headline).joined(
                    separator: " ")
            }
            finding.words.fix += " To accept it as it is, run `pinwatch ack \(problem.id)`."
            return finding
        }
    }

    /// Every open problem, as a finding. One that a run has not seen stays in the metrics and the status until a look
    /// shows that it has ended.
    package static func allFindings(in problems: Problems) -> [Finding] {
        let seen = problems.all.filter { $0.isOpen && !$0.isUnseen && $0.finding.severity > .info }
        return findings(in: problems)
            + seen.map { (id: $0.id, finding: $0.finding) }.sorted { $0.id < $1.id }.map(\.finding)
    }

    /// The reasons given for the held renewals that have been acknowledged, by their ids and by their causes: one hold
    /// shows at every host of its certificate.
    package static func acknowledgements(in problems: Problems) -> [String: String] {
        let ended = problems.scopes.filter(\.isHook).flatMap(problems.ids).compactMap { problems[$0] }
        let reasons = ended.flatMap { problem in
            problem.end?.reason.map { [(problem.id, $0), (problem.finding.causeKey, $0)] } ?? []
        }
        return Dictionary(reasons) { first, _ in first }
    }

    /// The problems that have ended with no recovery, as `info`: the hook's that were accepted, and others from `since`
    /// on.
    package static func unfixed(in problems: Problems, since: Date) -> [Finding] {
        problems.all.sorted { $0.id < $1.id }.compactMap { problem in
            guard let end = problem.end, end.ending != .recovered,
                end.time >= since || problem.scope.isHook && end.reason != nil
            else { return nil }
            var finding = problem.finding
            finding.severity = .info
            finding.waiver = Waiver(code: finding.code, reason: end.reason ?? end.ending.rawValue)
            return finding
        }
    }

    /// Ends as waived the problem with this id, and all that is the same news: the rest of a hold, or the same change
    /// as both the hook and a probe saw it. It ends nothing that the next probe would open again.
    package static func acknowledge(_ id: String, reason: String, in problems: inout Problems, at time: Date)
        -> [Finding]
    {
        guard let named = problem(named: id, in: problems, at: time) else { return [] }
        let others = problems.all.filter { other in
            guard other.isOpen, other.id != named.id else { return false }
            if named.state == .held { return other.state == .held && other.scope == named.scope }
            if named.isAtMissingAddresses {
                return other.scope == named.scope && other.isAtMissingAddresses
                    && other.addresses.keys.allSatisfy(named.addresses.keys.contains)
            }
            return named.finding.change != nil && other.finding.change != nil && other.state != .held
                && other.finding.cause == named.finding.cause && other.finding.endpoint == named.finding.endpoint
        }
        for problem in [named] + others { problems.end(problem, as: .waived, reason: reason, at: time) }
        return ([named] + others).map(\.finding)
    }

    package static func canAcknowledge(_ id: String, in problems: Problems, at time: Date) -> Bool {
        problem(named: id, in: problems, at: time) != nil
    }

    /// One that nothing has looked at for a day counts as unseen too.
    private static func problem(named id: String, in problems: Problems, at time: Date) -> Problem? {
        problems.all.first { problem in
            let isUnseen =
                problem.scope.isHook || problem.finding.change != nil || problem.isAtMissingAddresses
                || time.timeIntervalSince(problem.seenTime) > .day
            return problem.isOpen && isUnseen
                && (problem.answers(to: id)
                    || (problem.isAtMissingAddresses && missingAddressNote(on: problem).id == id))
        }
    }

    private static func missingAddressNote(on problem: Problem) -> Finding {
        let finding = problem.finding
        let addresses = problem.addresses.keys.sorted()
        return Finding(
            .addressMissing, severity: problem.isOutage ? .warning : .info, endpoint: finding.endpoint,
            addresses: addresses, release: finding.release,
            subject: problem.id,
            cause: finding.code.rawValue + addresses.joined(),
            .outside(.addressesLeftDNS(open: finding.code, id: problem.id)))
    }
}

extension Problem {
    /// Added to the subject of the hook's findings, so that "would be locked out" never stands in for "is locked out".
    static let hookMark: String = " in the hook"

    fileprivate var isUnseen: Bool { scope.isHook || scope == .channels || isAtMissingAddresses }

    fileprivate var isAtMissingAddresses: Bool {
        !addresses.isEmpty && addresses.values.allSatisfy { $0.missingSince != nil && !$0.answersUnlisted }
    }

    /// Also by the id that the hook printed, and by those of the findings whose place it took.
    fileprivate func answers(to name: String) -> Bool {
        ([finding] + earlier).contains { finding in
            var printed = finding
            if printed.subject.hasSuffix(Problem.hookMark) { printed.subject.removeLast(Problem.hookMark.count) }
            return finding.id == name || printed.id == name
        }
    }
}
