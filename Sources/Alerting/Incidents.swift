import Checks
import Model
import Support
import Wording

/// Gives a pager's news its incident keys. A trigger under the key of an open incident pages nobody, so what breaks
/// together shares a key, and what breaks later gets a new one.
enum Incidents {
    static func assign(for queue: String, in problems: inout Problems) {
        let new = problems.waiting.filter { $0.notices[queue].map { $0.due != nil && $0.incident == nil } ?? false }
        guard !new.isEmpty else { return }
        var used = Set(problems.all.flatMap { $0.notices[queue]?.incidents ?? [] })
        var fresh: [Problem] = []
        for inScope in new.grouped(by: \.scope) {
            let current = problems.ids(in: inScope[0].scope).compactMap { problems[$0] }.filter {
                $0.isOpen || $0.end?.clock == problems.nextClock
            }
            for problem in inScope {
                // More trouble for users who are out, or in a renewal that is held, belongs to that incident.
                let related = current.filter {
                    problem.state == .held
                        || $0.finding.release == nil || $0.finding.releases.contains(where: problem.finding.isAbout)
                }
                let notices =
                    problem.state <= .held
                    ? related.compactMap { $0.notices[queue] }.filter { $0.state == problem.state } : []
                if let key = notices.lazy.compactMap(\.incident).first {
                    set(key, on: problem.id, for: queue, in: &problems)
                } else {
                    fresh.append(problem)
                }
            }
        }
        for group in fresh.grouped(by: cause) {
            // The same for the same news, so that a run with no state file repeats a key instead of a page.
            let names = [cause(of: group[0])] + group.map(\.scope.storedName).distinct.sorted()
            var key = fingerprint(of: names)
            while !used.insert(key).inserted { key = fingerprint(of: [key]) }
            for problem in group { set(key, on: problem.id, for: queue, in: &problems) }
        }
    }

    private static func cause(of problem: Problem) -> String {
        switch problem.state {
        case .outage: problem.state.rawValue
        case .held: problem.scope.isHook ? problem.scope.storedName : problem.finding.causeKey
        default: problem.finding.causeKey
        }
    }

    private static func set(_ key: String, on id: String, for queue: String, in problems: inout Problems) {
        problems[id]?.notices[queue]?.incident = key
    }
}
