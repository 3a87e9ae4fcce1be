import FoundationEssentials
import Model
import Rules
import Support
import Verdicts

/// What the audit and the dashboard's strips rest on: when each endpoint was watched, out or unknown, and which waivers
/// there were. Call these in a transaction.
extension StateFile {
    private static let conditionMark: String = "condition of "
    private static let lookMark: String = "last look"
    private static let waiversMark: String = "waivers"
    /// The daemon's looks are noted no more often than this, in seconds, since each is a write.
    private static let lookPeriod: Double = 60

    /// `interval` is nil for a look that is not one of a series.
    package func recordConditions(of evaluation: Evaluation, interval: Double?) throws(InputError) {
        let time = evaluation.time
        for result in evaluation.endpoints where evaluation.drifts[result.judged.name] != nil {
            let name = StateFile.conditionMark + result.judged.name.description
            var condition: EndpointCondition = try value(of: name) ?? EndpointCondition()
            let entries = condition.see(result, isScheduled: interval != nil, at: time)
            guard !entries.isEmpty else { continue }
            try record(entries)
            try setMark(name, to: encoded(condition))
        }
        guard let interval, !evaluation.endpoints.isEmpty else { return }
        let last = try lastLook()
        if last?.isOverdue(at: time) != false {
            let turn: EndpointCondition.Turn = last == nil ? .began : .resumed
            try record([
                HistoryEntry(
                    time: time, kind: .period, code: turn.rawValue, endpoint: nil, message: last?.time.iso ?? "")
            ])
        } else if let last, last.interval == interval,
            (0..<min(StateFile.lookPeriod, interval / 2)).contains(time.timeIntervalSince(last.time))
        {
            return
        }
        try setMark(StateFile.lookMark, to: encoded(LastLook(at: time, interval: interval)))
    }

    /// Each once, however many looks report it.
    package func recordHolds(onMachines evaluation: Evaluation) throws(InputError) {
        for hold in evaluation.general.flatMap(\.findings) where hold.machine != nil && hold.code == .renewalBlocked {
            guard case let name = "reported hold " + hold.id, try mark(name) == nil else { continue }
            try record([HistoryEntry(reported: hold, at: evaluation.time)])
            try setMark(name, to: evaluation.time.iso)
        }
    }

    package func lastLook() throws(InputError) -> LastLook? { try value(of: StateFile.lookMark) }

    /// Notes the endpoints that `fleet` has stopped watching, and the waivers that have come and gone.
    package func recordSettings(of fleet: Fleet, at time: Date) throws(InputError) {
        let watched = Set(fleet.watchedEndpoints.map(\.name.description))
        let rows = try database.run(
            "SELECT name, value FROM marks WHERE substr(name, 1, ?) = ?", StateFile.conditionMark.count,
            StateFile.conditionMark)
        for row in rows {
            guard let name = row[0]?.removingPrefix(StateFile.conditionMark), !watched.contains(name),
                case let condition = try decoded(row[1]) as EndpointCondition,
                condition.isWatched || condition.isOut || condition.isBlind,
                let colon = name.lastIndex(of: ":")
            else { continue }
            let entry = HistoryEntry(
                time: time, kind: .period, code: EndpointCondition.Turn.unwatched.rawValue,
                host: name[..<colon].filter { !"[]".contains($0) },
                port: Int(name[colon...].dropFirst()), message: "")
            try record([entry])
            try setMark(StateFile.conditionMark + name, to: encoded(EndpointCondition()))
        }
        let before: [Waiver] = try value(of: StateFile.waiversMark) ?? []
        let now = fleet.settings.waivers
        guard now != before else { return }
        try record(
            before.filter { !now.contains($0) }.map { $0.entry("removed", at: time) }
                + now.filter { !before.contains($0) }.map { $0.entry("added", at: time) })
        try setMark(StateFile.waiversMark, to: encoded(now))
    }

    /// Grows with every entry.
    package func lastEntryNumber() throws(InputError) -> Int {
        try database.run("SELECT max(number) FROM entries").first?[0].flatMap { Int($0) } ?? 0
    }

    private func value<Value: Decodable>(of name: String) throws(InputError) -> Value? {
        guard let text = try mark(name) else { return nil }
        return try decoded(text) as Value
    }
}
