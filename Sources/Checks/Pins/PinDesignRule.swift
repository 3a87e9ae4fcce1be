import Model
import Support
import Verdicts

/// Mistakes in the choice of pins that the files alone show. Those of a release that cannot be changed are one note.
enum PinDesignRule: FleetRule {
    static let questions: Questions = .pinDesign

    static func findings(in run: Run) -> [Finding] {
        let hosts = run.hosts
        let lifelines =
            run.purpose == .pinSet
            ? [] : run.fleet.settings.endpoints.filter { $0.role != nil && hosts?.contains($0.host) != false }
        let findsDummies = run.purpose.questions.contains(.placeholders)
        var known: [ObjectIdentifier: [SourceProblem]] = [:]
        return run.fleet.releases.filter { !$0.isFromPinFlag }.flatMap { release -> [Finding] in
            var problems = release.sources.flatMap { source in
                let own =
                    known[ObjectIdentifier(source)]
                    ?? advice(on: source, for: hosts, findsDummies: findsDummies, in: run.fleet)
                known[ObjectIdentifier(source)] = own
                return own
            }
            problems += disagreements(in: release, for: hosts) + pinnedLifelines(of: release, among: lifelines)
            guard release.canStillChange || problems.isEmpty else { return [summary(of: problems, in: release)] }
            return problems.map { Finding($0, release: release.info) }
        }
    }

    private static func summary(of problems: [SourceProblem], in release: Release) -> Finding {
        Finding(
            problems[0].code, severity: .info, release: release.info, place: problems[0].place, subject: "old",
            cause: "old",
            "\(release.info.name) can no longer be changed, and has flaws in its pins: \(listed(problems.map(\.code.rawValue).distinct)).",
            fix: "Nothing, until its users have moved on.")
    }

    private static func advice(on source: PinSource, for hosts: [Host]?, findsDummies: Bool, in fleet: Fleet)
        -> [SourceProblem]
    {
        guard source.crash == nil else { return [] }
        let wanted = hosts.map { Set($0.flatMap(source.policies).map(\.pattern)) }
        return source.policies.filter { !$0.pins.isEmpty && wanted?.contains($0.pattern) != false }.flatMap { policy in
            let pooled = policy.pattern.exactHost.map { source.policies(for: $0).flatMap(\.pins) } ?? policy.pins
            return policy.advice(pooled: pooled, client: source.client, findsDummies: findsDummies, in: fleet)
        }
    }

    /// Two stacks of one release share no pin for a host.
    private static func disagreements(in release: Release, for hosts: [Host]?) -> [SourceProblem] {
        guard release.sources.count > 1 else { return [] }
        return release.exactHosts.distinct.filter { hosts?.contains($0) ?? true }.compactMap { host in
            let stacks = release.sources.map { $0.policies(for: host).flatMap(\.pins) }.filter { !$0.isEmpty }
            guard
                let other = stacks.dropFirst().first(where: {
                    Set($0.map(\.pin)).isDisjoint(with: stacks[0].map(\.pin))
                })
            else { return nil }
            return SourceProblem(
                .pinsDisagree, at: other[0].place, host: host.name,
                "\(stacks[0][0].place.file) and \(other[0].place.file) share no pin for \(host), and a chain must satisfy both.",
                fix: "Keep the pins in one place.")
        }
    }

    /// Hosts that must stay reachable during a lockout, and are pinned.
    private static func pinnedLifelines(of release: Release, among endpoints: [Endpoint]) -> [SourceProblem] {
        let reportHosts = release.sources.flatMap(\.reportHosts).map { (name: $0, role: Endpoint.Role.report) }
        let lifelines =
            reportHosts + endpoints.compactMap { endpoint in endpoint.role.map { (endpoint.host.name, $0) } }
        return lifelines.compactMap { name, role in
            guard let policy = Host(canonical: name).flatMap({ release.policies(for: $0).first(where: \.hasPinList) })
            else { return nil }
            return SourceProblem(
                .pinnedLifeline, at: policy.place, host: name,
                "The \(role.rawValue) endpoint \(name) is pinned, so a lockout cuts it off too.",
                fix: "Move it to a domain that is not pinned.")
        }
    }
}
