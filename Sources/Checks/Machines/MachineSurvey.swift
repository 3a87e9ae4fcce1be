import FoundationEssentials
import Support

/// What the centre knows of other machines. It is stored as JSON, so a new member must be optional.
package struct MachineSurvey: Codable, Sendable {
    /// The leaf keys that several probers see at one endpoint, where those differ.
    package struct Disagreement: Codable, Sendable {
        package let endpoint: HostPort
        /// Sorted pins, by the prober's region or name.
        package let views: [String: [String]]
        package let since: Date?
    }

    /// The pins that each prober sees at each endpoint.
    package typealias Views = [HostPort: [String: Set<String>]]

    private static let missedRuns: Double = 3
    private static let shortestSilence: Double = 15 * 60

    /// By name. None is retired.
    package private(set) var machines: [MachineReport] = []
    package private(set) var disagreements: [Disagreement] = []
    /// The folder or the Prometheus that was read.
    package let source: String
    /// Why it could not be read. All else is then as it was last seen.
    package var failure: String?
    /// Why the machines that were known before could not be read, so that one which has vanished is not missed.
    package var memoryFailure: String?
    package var silentAfter: Double?
    /// How long a machine may be absent, as while it restarts, or a prober be behind the others, before that is a
    /// warning.
    package var grace: Double = 0

    package init(source: String) { self.source = source }

    /// How long ago its last run may be before it counts as silent.
    package func timeout(with machine: MachineReport) -> Double {
        silentAfter ?? max(MachineSurvey.shortestSilence, MachineSurvey.missedRuns * (machine.interval ?? 0))
    }

    /// A last run that is dated in the future counts as silence too, since it would never grow old.
    package func isSilent(_ machine: MachineReport, at time: Date) -> Bool {
        let age = time.timeIntervalSince(machine.lastSeen)
        return machine.missingSince != nil || age > timeout(with: machine) || age < -MachineSurvey.shortestSilence
    }

    /// Takes what is reported now. A machine of `earlier` that is not among it is missing, and keeps its last facts.
    package mutating func take(
        _ reports: [MachineReport], after earlier: [MachineReport], retired: [String], at time: Date
    ) {
        let past = Dictionary(earlier.map { ($0.name, $0) }) { first, _ in first }
        let present = Set(reports.map(\.name))
        let all = (reports + earlier.filter { !present.contains($0.name) }).map { report in
            guard report.missingSince != nil || !present.contains(report.name) else {
                return newer(of: report, and: past[report.name], at: time)
            }
            var last = past[report.name] ?? report
            last.missingSince = past[report.name]?.missingSince ?? time
            last.failure = present.contains(report.name) ? report.failure : nil
            return last
        }
        machines = all.filter { !$0.isAmong(retired) || !isSilent($0, at: time) }.sorted { $0.name < $1.name }
    }

    /// A copy that arrives late must not end what a later run found.
    private func newer(of report: MachineReport, and known: MachineReport?, at time: Date) -> MachineReport {
        guard var known, report.lastSeen < known.lastSeen - 0.01, known.lastSeen <= time else { return report }
        known.missingSince = nil
        known.failure = nil
        if isSilent(report, at: time) { known.lastSeen = report.lastSeen }
        return known
    }

    /// A prober that disagreed and is no longer heard keeps its last view, since nothing shows that it has come round.
    package mutating func take(_ views: Views, after earlier: [Disagreement], retired: [String], at time: Date) {
        let starts = Dictionary(earlier.map { ($0.endpoint, $0.since) }) { first, _ in first }
        var all = views
        for past in earlier {
            all[past.endpoint, default: [:]].merge(past.views.filter { !retired.names($0.key) }.mapValues(Set.init)) {
                now, _ in now
            }
        }
        disagreements = all.filter { Set($0.value.values).count > 1 }
            .map {
                Disagreement(endpoint: $0.key, views: $0.value.mapValues { $0.sorted() }, since: starts[$0.key] ?? time)
            }
            .sorted { $0.endpoint.description < $1.endpoint.description }
    }

    package mutating func keep(_ earlier: MachineSurvey?, retired: [String], failure: String) {
        machines = earlier?.machines.filter { !$0.isAmong(retired) } ?? []
        disagreements = earlier?.disagreements ?? []
        self.failure = failure
    }

    /// The lineages that machines renew for `endpoint`.
    package func renewals(of endpoint: HostPort) -> [(machine: MachineReport, renewal: MachineReport.Renewal)] {
        machines.flatMap { machine in
            machine.renewals.filter { $0.endpoint.host == endpoint.host }.map { (machine, $0) }
        }
    }
}
