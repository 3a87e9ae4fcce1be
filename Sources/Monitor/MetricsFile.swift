import Alerting
import Checks
import Config
import Documents
import FoundationEssentials
import Loading
import Model
import Output
import Planning
import Support
import System

/// This machine's facts, for node_exporter. The timer and the hook each write the whole file under a lock: both read the
/// ACME clients' files and the state file afresh, and the hook takes over what the timer's probes showed.
package struct MetricsFile {
    /// Seconds to wait for the other writer.
    private static let timeout: Double = 15

    private let path: String
    private let loaded: LoadedConfig
    private let store: FallbackStore

    /// Nil if the config names none, or if the run asks about something else than the config as it is now.
    package init?(_ loaded: LoadedConfig, store: FallbackStore) {
        let options = loaded.options
        guard let path = loaded.config.metricsFile, options.at == nil, options.apps.isEmpty, options.pins.isEmpty,
            options.devices.isEmpty
        else { return nil }
        self.path = path
        self.loaded = loaded
        self.store = store
    }

    /// After a check of everything, which has left `problems`. With none, they are the stored ones. Returns the gap, if
    /// the file could not be written. It blocks.
    package func write(_ overview: Overview, problems: Problems? = nil) -> [Gap] {
        let seen = overview.evaluation.findings
        var metrics = Metrics()
        metrics.add(overview)
        return write(after: problems) { () throws(InputError) in
            (
                try Exposition.families(in: InputFile(name: path, bytes: Array(metrics.text.utf8))),
                seen.problemsForCentre(from: .probe)
            )
        }
    }

    /// After the hook. It blocks.
    package func writeAfterHook() -> [Gap] {
        write(after: nil) {
            var families = Files.readIfPossible(path).flatMap { try? Exposition.families(in: $0) } ?? []
            guard let earlier = MachineReport(name: "", families: families) else { return ([], storedProbeProblems()) }
            let outdated = MetricFamily(
                counting: zip(earlier.problems, earlier.findings).filter { $0.0.source == .files }.map(\.1))
            for index in families.indices where families[index].name == outdated.name {
                families[index].samples.removeAll { sample in outdated.samples.contains { $0.labels == sample.labels } }
            }
            return (
                families.filter { !$0.name.hasPrefix(MachineReport.metricPrefix) },
                earlier.problems.filter { $0.source == .probe }
            )
        }
    }

    /// Stands in for a file that is lost. The centre would take the absence of these problems for a recovery.
    private func storedProbeProblems() -> [MachineReport.Problem] {
        let open = store.read { $0 }.all.filter { problem in
            if case .endpoint = problem.scope { problem.isOpen } else { false }
        }
        return open.map(\.finding).problemsForCentre(from: .probe)
    }

    private func write(
        after checked: Problems?,
        probed: () throws(InputError) -> (families: [MetricFamily], problems: [MachineReport.Problem])
    ) -> [Gap] {
        do throws(InputError) {
            try Files.makeFolder(path.folder)
            let lock = FileLock(folder: path.folder.joining("."))
            guard lock.take(within: MetricsFile.timeout) else {
                throw InputError(file: path, "is locked by another run")
            }
            defer { withExtendedLifetime(lock) {} }
            let stored = store.read { $0 }
            // A check that sends no alert stores no problem, and a hook may have run since the check.
            let problems = checked.flatMap { $0.nextClock > stored.clock ? $0 : nil } ?? stored
            let check = try RenewalCheck(
                loaded, paths: [], installTo: nil, acknowledged: UnseenProblems.acknowledgements(in: problems),
                skipsClosedPlaces: true)
            let ofHook = UnseenProblems.findings(in: problems).filter {
                problems[$0.id]?.scope.isHook == true
            }
            let local = (check.evaluation.findings + ofHook).distinct(by: \.id)
            let (families, seen) = try probed()
            // The centre must see these for a while, or it would take their absence for a recovery.
            let unfixed = UnseenProblems.unfixed(
                in: problems, since: Date() - max(.hour, 3 * loaded.config.daemon.interval))
            var report = MachineReport(
                name: "", hostname: ThisProcess.machineName, lastSeen: Date(), interval: loaded.config.daemon.interval)
            report.renewals = check.evaluation.renewals
            report.problems = (local.problemsForCentre(from: .files) + seen + unfixed.problemsForCentre(from: .files))
                .distinct(by: \.id)
            let reported = Set(report.problems.map(\.id))
            var counts = MetricFamily(counting: local.filter { reported.contains($0.id) })
            counts.samples = families.samples(counts.name) + counts.samples
            var metrics = Metrics()
            let named = (families.filter { $0.name != counts.name } + [counts] + report.families).map { family in
                guard family.name.hasPrefix(MachineReport.metricPrefix) || family.name == MachineReport.servedMetric
                else { return family }
                return family.labelled("file", path.fileName)
            }
            metrics.add(named)
            // node_exporter runs as another user, whatever this process's umask is.
            try Files.write(Array(metrics.text.utf8), to: path, access: FileAccess(of: path) ?? FileAccess(mode: 0o644))
            return []
        } catch {
            return [Gap(.notWritten(error, purpose: "its metrics file"))]
        }
    }
}
