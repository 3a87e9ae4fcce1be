import FoundationEssentials
import History
import OSSupport
import PinCore

package typealias Progress = @Sendable (_ done: Int, _ total: Int) -> Void

extension Setup {
    /// Probes `hosts`, or everything that is watched, and judges it.
    package func check(_ hosts: [TypedHost], progress: @escaping Progress = { _, _ in }) async throws -> Report {
        let endpoints = endpoints(for: hosts)
        var (assessments, errors) = try await survey(endpoints, at: options.at, progress: progress)
        let time = assessments.first?.time ?? options.time
        var findings = assessments.flatMap { $0.findings + $0.outlookFindings }
        findings += hosts.isEmpty ? fleetFindings(at: time) : fleet.sourceFindings(for: endpoints.map(\.host), at: time)
        findings += remembering(errors: &errors) { state throws(InputError) in try state.track(assessments) } ?? []
        let report = Report(
            time: time, fleet: fleet, observations: assessments.flatMap(\.observations), findings: findings,
            errors: errors)
        guard !endpoints.isEmpty || report.exitCode(failOn: .warning) != 0 else {
            throw Failure.usage("nothing to check: give a HOST, or a config or --app that names one")
        }
        return report
    }

    /// What is wrong with the apps' files, and which of their patterns nobody watches.
    package func fleetFindings(at time: Date) -> [Finding] {
        fleet.sourceFindings(at: time)
            + fleet.unwatchedPatterns(
                hosts: endpoints(for: []).map(\.host), ignored: listed.filter { !$0.isWatched }.map(\.host))
    }

    /// Probes `endpoints` and reads their files. The errors include those of the set-up.
    func survey(_ endpoints: [Endpoint], at time: Date?, progress: @escaping Progress = { _, _ in }) async throws -> (
        [Assessment], [InputError]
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
}
