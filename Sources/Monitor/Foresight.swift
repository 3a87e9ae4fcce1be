import FoundationEssentials
import OSSupport
import PKI
import PinCore

/// What lies ahead for some endpoints.
package struct Foresight: Sendable {
    package let events: [Event]
    package let coverage: [Coverage]
    package let report: Report
}

extension Setup {
    /// Starts from what `hosts` serve now, or from `candidate`. `--at` moves the start of the timeline.
    package func forecast(_ hosts: [TypedHost], from candidate: Candidate?, progress: @escaping Progress) async throws
        -> Foresight
    {
        let endpoints =
            if let candidate, hosts.isEmpty { pinnedEndpoints(named: candidate.leaf.hostNames) } else {
                endpoints(for: hosts)
            }
        guard !endpoints.isEmpty else {
            throw Failure.usage("nothing to forecast: give a HOST, or a config or --app that names one")
        }
        let start = options.time
        var (seen, errors): ([Assessment], [InputError])
        if let candidate {
            let (chain, disk) = (try candidate.chain(from: try chainBuilder()), try files(of: endpoints))
            seen = endpoints.map {
                Assessment(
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
        return Foresight(
            events: assessments.flatMap { $0.events(from: start) }.sorted { $0.time < $1.time },
            coverage: assessments.flatMap(\.coverage),
            report: Report(
                time: start, fleet: fleet, observations: assessments.flatMap(\.observations),
                findings: findings + unreadable, errors: errors))
    }

    /// Where the move of `host` to the key in `target`, or to its `next_key`, stands.
    package func rotation(of host: TypedHost, to target: String?, progress: @escaping Progress) async throws -> (
        Rotation, Report
    ) {
        guard !fleet.releases.isEmpty else {
            throw Failure.usage("there is no app to judge the rotation by: give a config or --app")
        }
        let own = endpoints(for: [host])[0]
        let others = self.endpoints(for: []).filter { $0.name != own.name }
        let (assessments, errors) = try await survey([own] + others, at: options.at, progress: progress)
        let goal = try target.map { try rotationTarget($0, now: assessments[0]) } ?? own.nextKey.map { .key($0.key) }
        let rotation = Rotation(assessments[0], others: Array(assessments.dropFirst()), to: goal)
        return (
            rotation,
            Report(
                time: options.time, fleet: fleet, observations: assessments[0].observations,
                findings: rotation.findings, errors: errors)
        )
    }

    /// A key, request or lone certificate stands for its key. A chain stands for itself, and a bare pin for a key
    /// of the present type.
    private func rotationTarget(_ text: String, now: Assessment) throws -> Rotation.Target {
        if !Files.exists(text), let pin = Pin(pasted: text) {
            return .key(
                PublicKey(kind: now.sightings.first?.chain.leaf.key.kind ?? .ec(curve: "P-256"), pin: pin, sha1Pin: pin)
            )
        }
        let material = try KeyMaterial(try Files.read(text), password: options.password)
        return material.certificates.count > 1
            ? .chain(try chainBuilder().chain(from: material.leafFirst.map(\.der))) : .key(material.keyFile.key)
    }
}
