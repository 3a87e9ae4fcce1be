import Checks
import FoundationEssentials
import Model
import Planning
import Support
import Verdicts
import Wording

/// What the audit and the dashboard's strips rest on: when each endpoint was watched, out or unknown, and which waivers
/// there were. Call these in a transaction.
extension StateFile {
    private static let conditionMark: String = "condition of "
    private static let lookMark: String = "last look"
    private static let reportedMark: String = "reported periods"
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

    /// The outages that other machines report, and the times in which a machine is silent. Each entry has the machine's
    /// name as its id.
    package func recordPeriods(onMachines evaluation: Evaluation) throws(InputError) {
        guard let survey = evaluation.machines, survey.failure == nil else { return }
        let findings = Dictionary(grouping: evaluation.general.flatMap(\.findings), by: \.machine)
        let before: [ReportedPeriod] = try value(of: StateFile.reportedMark) ?? []
        var open: [ReportedPeriod] = []
        var entries: [HistoryEntry] = []
        func note(_ turn: EndpointCondition.Turn, _ period: ReportedPeriod, _ message: String = "") {
            var entry = HistoryEntry(
                time: evaluation.time, kind: .period, code: turn.rawValue, host: period.host, port: period.port,
                message: message)
            entry.id = period.machine
            entries.append(entry)
        }
        let known = Set(before)
        func see(_ endpoint: HostPort, on machine: String, isOutage: Bool, _ message: String) {
            open.append(
                ReportedPeriod(machine: machine, host: endpoint.host.name, port: endpoint.port, isOutage: isOutage))
            if let period = open.last, !known.contains(period) { note(isOutage ? .outage : .blind, period, message) }
        }
        for machine in survey.machines {
            let reported = findings[machine.name] ?? []
            for same in reported.filter({ $0.state == .outage }).grouped(by: \.endpoint) {
                if let endpoint = same[0].endpoint {
                    see(endpoint, on: machine.name, isOutage: true, "\(machine.name) reports: \(same.account)")
                }
            }
            guard let silence = reported.first(where: { $0.code == .machineSilent && $0.severity > .info }) else {
                continue
            }
            for endpoint in machine.renewals.map(\.endpoint).distinct {
                see(endpoint, on: machine.name, isOutage: false, silence.headline)
            }
        }
        let standing = Set(open)
        for period in before where !standing.contains(period) {
            let reported = (findings[period.machine] ?? []).filter { $0.host == nil || $0.host == period.host }
            if !survey.machines.contains(where: { $0.name == period.machine }) {
                note(period.isOutage ? .unwatched : .seen, period)
            } else if period.isOutage, reported.contains(where: { $0.state == .blind && $0.severity > .info }) {
                open.append(period)
            } else {
                note(
                    !period.isOutage
                        ? .seen : reported.contains { $0.isRefusal && $0.waiver != nil } ? .waived : .recovered,
                    period)
            }
        }
        guard !entries.isEmpty else { return }
        try record(entries)
        try setMark(StateFile.reportedMark, to: encoded(open))
    }

    package func lastLook() throws(InputError) -> LastLook? { try value(of: StateFile.lookMark) }

    /// Notes the endpoints that `catalog` has stopped watching, and the waivers that have come and gone.
    package func recordSettings(of catalog: ReleaseCatalog, at time: Date) throws(InputError) {
        let watched = Set(catalog.watchedEndpoints.map(\.name.description))
        let rows = try database.run(
            "SELECT name, value FROM marks WHERE substr(name, 1, ?) = ?", StateFile.conditionMark.count,
            StateFile.conditionMark)
        for row in rows {
            guard let name = row[0]?.removingPrefix(StateFile.conditionMark), !watched.contains(name),
                case let condition = try decoded(row[1]) as EndpointCondition,
                condition.isWatched || condition.isOut || condition.isBlind || condition.hasAcceptedLoss == true,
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
        let now = catalog.settings.waivers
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

/// An outage that a machine reports at an endpoint, or its silence about one.
private struct ReportedPeriod: Codable, Hashable {
    let machine: String
    let host: String
    let port: Int
    let isOutage: Bool
}

extension HistoryEntry {
    /// A hold on another machine.
    fileprivate init(reported hold: Finding, at time: Date) {
        self.init(
            time: time, kind: .hook, code: HookDecision.Action.heldBack.rawValue, endpoint: hold.endpoint,
            message: hold.headline)
        severity = hold.severity
        person = hold.machine.map { "the hook on " + $0 }
        reason = hold.detail
    }
}
