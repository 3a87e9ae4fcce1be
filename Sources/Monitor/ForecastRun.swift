import OSSupport
import PinCore

/// What lies ahead for some endpoints.
package struct Forecast: Sendable {
    package let events: [Event]
    package let coverage: [Coverage]
    package let report: Evaluation
}

extension LoadedConfig {
    /// Starts from what `hosts` serve now, or from `candidate`. `--at` moves the start of the timeline.
    package func forecast(_ hosts: [TypedHost], from candidate: Candidate?, progress: @escaping Progress) async throws
        -> Forecast
    {
        let endpoints =
            if let candidate, hosts.isEmpty { pinnedEndpoints(named: candidate.leaf.hostNames) } else {
                endpoints(for: hosts)
            }
        guard !endpoints.isEmpty else {
            throw Failure.usage("nothing to forecast: give a HOST, or a config or --app that names one")
        }
        let start = options.time
        var (seen, errors): ([JudgedEndpoint], [InputError])
        if let candidate {
            let (chain, disk) = (try candidate.chain(from: try chainBuilder()), try files(of: endpoints))
            seen = endpoints.map {
                JudgedEndpoint(
                    candidate: chain, for: $0, files: disk.files[$0.name] ?? EndpointFiles(), fleet: fleet, at: start)
            }
            errors = self.errors + disk.errors
        } else {
            (seen, errors) = try await survey(endpoints, at: nil, progress: progress)
        }
        let assessments = seen.map { $0.basisOfForecast(from: start) }
        let findings = zip(seen, assessments).flatMap {
            $0.findings.filter { $0.code == .unreachable } + $1.forecastFindings(from: start)
        }
        let unreadable = fleet.sourceFindings(for: endpoints.map(\.host), at: start).filter {
            [.pinsUnreadable, .pinsMissing, .configRejected].contains($0.code)
        }
        return Forecast(
            events: assessments.flatMap { $0.events(from: start) }.sorted { $0.time < $1.time },
            coverage: assessments.flatMap(\.coverage),
            report: Evaluation(
                time: start, fleet: fleet, observations: assessments.flatMap(\.observations),
                findings: findings + unreadable + (candidate == nil ? [] : unfetchedRemotePins), errors: errors))
    }
}
