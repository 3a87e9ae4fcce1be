import OSSupport
import PinCore

extension Setup {
    /// Probes `hosts`, or everything that is watched, and judges it. `progress` gets how many are done, of how many.
    package func check(_ hosts: [TypedHost], progress: @escaping @Sendable (Int, Int) -> Void = { _, _ in })
        async throws -> Report
    {
        let endpoints = endpoints(for: hosts)
        guard endpoints.count <= Limits.endpoints else {
            throw Failure.usage("\(endpoints.count) endpoints are over the limit of \(Limits.endpoints)")
        }
        let assessments = try await Observer(self).assess(endpoints, at: options.at) { progress($0, endpoints.count) }
        let time = assessments.first?.time ?? options.time
        var findings = assessments.flatMap(\.findings)
        findings += fleet.sourceFindings(for: hosts.isEmpty ? nil : endpoints.map(\.host), at: time)
        if hosts.isEmpty {
            findings += fleet.unwatchedPatterns(
                hosts: endpoints.map(\.host), ignored: listed.filter { !$0.isWatched }.map(\.host))
        }
        let report = Report(
            time: time, fleet: fleet, observations: assessments.flatMap(\.observations), findings: findings,
            errors: errors)
        let isExplained = report.exitCode(failOn: .warning) != 0 && !(options.apps.isEmpty && config.apps.isEmpty)
        guard !endpoints.isEmpty || isExplained else {
            throw Failure.usage("nothing to check: give a HOST, or a config or --app that names one")
        }
        return report
    }
}
