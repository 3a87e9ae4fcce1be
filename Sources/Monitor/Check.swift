import Config
import FoundationEssentials
import History
import OSSupport
import PinCore

package typealias Progress = @Sendable (_ done: Int, _ total: Int) -> Void

extension LoadedConfig {
    /// Probes `hosts`, or everything that is watched, and judges it. `notifies` sends the alerts that follow.
    package func check(_ hosts: [TypedHost], notifies: Bool = false, progress: @escaping Progress = { _, _ in })
        async throws -> (report: Evaluation, assessments: [JudgedEndpoint])
    {
        let endpoints = endpoints(for: hosts)
        let sends = notifies && options.at == nil
        guard !notifies || !config.channels.isEmpty else {
            throw Failure.usage("--notify needs a config with `alerts`")
        }
        var (assessments, errors) = try await survey(endpoints, at: options.at, progress: progress)
        if sends { assessments = try await confirmed(assessments) }
        let time = assessments.first?.time ?? options.time
        let general =
            hosts.isEmpty
            ? fleetFindings(at: time)
            : fleet.sourceFindings(for: endpoints.map(\.host), at: time)
                + fleet.advice(for: endpoints.map(\.host), endpoints: endpoints) + notices
        let mass = [massFailure(in: assessments)].compactMap(\.self)
        var findings = general + mass
        if sends {
            let looks =
                hosts.isEmpty
                ? [look(ScopeFindings.fleetScope, general, at: time), look(ScopeFindings.monitorScope, mass, at: time)]
                : mass.map { look(ScopeFindings.monitorScope, [$0], at: time) }
            findings += try await notify(assessments, beside: looks, isWhole: hosts.isEmpty, errors: &errors)
        } else {
            let changes = withStateFile(errors: &errors) { state throws(InputError) in
                try assessments.map { assessment throws(InputError) in try state.track([assessment]) }
            }
            findings += assessments.enumerated().flatMap { $1.standingFindings(with: changes?[$0] ?? []) }
        }
        let report = Evaluation(
            time: time, fleet: fleet, observations: assessments.flatMap(\.observations), findings: findings,
            errors: errors)
        guard !endpoints.isEmpty || report.exitCode(failOn: .warning) != 0 else {
            throw Failure.usage("nothing to check: give a HOST, or a config or --app that names one")
        }
        return (report, assessments)
    }

    /// What is wrong with the apps' files, and which of their patterns nobody watches.
    package func fleetFindings(at time: Date) -> [Finding] {
        fleet.sourceFindings(at: time) + fleet.advice(endpoints: listed) + notices
            + fleet.unwatchedPatterns(
                hosts: endpoints(for: []).map(\.host), ignored: listed.filter { !$0.isWatched }.map(\.host))
    }

    /// Probes `endpoints` and reads their files. The errors include those of the set-up.
    func survey(_ endpoints: [Endpoint], at time: Date?, progress: @escaping Progress = { _, _ in }) async throws -> (
        [JudgedEndpoint], [InputError]
    ) {
        guard endpoints.count <= Limits.endpoints else {
            throw Failure.usage("\(endpoints.count) endpoints are over the limit of \(Limits.endpoints)")
        }
        let disk = try files(of: endpoints)
        let assessments = try await Observer(self).assess(endpoints, files: disk.files, at: time) {
            progress($0, endpoints.count)
        }
        return (assessments, errors + disk.errors)
    }

    /// Nobody is woken for one lost packet: what failed is probed once more.
    private func confirmed(_ assessments: [JudgedEndpoint]) async throws -> [JudgedEndpoint] {
        let doubtful = assessments.filter(\.needsConfirming).map(\.endpoint)
        guard !doubtful.isEmpty else { return assessments }
        await rest(seconds: 1)
        let second = Dictionary(
            uniqueKeysWithValues: try await survey(doubtful, at: nil).0.map { ($0.endpoint.name, $0) })
        return assessments.map { second[$0.endpoint.name] ?? $0 }
    }

    /// Everything that the dashboard shows, from one check.
    package func overview(progress: @escaping Progress) async throws -> Overview {
        let (report, assessments) = try await check([], progress: progress)
        var errors: [InputError] = []
        let history = withStateFile(errors: &errors) { state throws(InputError) in
            try state.entries(limit: Overview.mostHistory)
        }
        return Overview(report: report, standings: assessments.map { EndpointStatus($0, after: nil) }, history: history)
    }
}
