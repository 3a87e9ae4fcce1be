import Model
import Support
import Verdicts

/// Mistakes in the choice of pins that the files alone show. Those of a release that cannot be changed are one note.
enum PinDesignRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        let hosts = apps.hosts
        let lifelines =
            apps.isPinSet
            ? [] : apps.catalog.settings.endpoints.filter { $0.role != nil && hosts?.contains($0.host) != false }

        let index = hosts.map(HostIndex.init)
        var known: [ObjectIdentifier: [Finding]] = [:]
        return apps.catalog.releases.filter { !$0.isFromPinFlag }.flatMap { release -> [Finding] in
            var flaws = release.sources.flatMap { source in
                let advised =
                    known[ObjectIdentifier(source)]
                    ?? advice(on: source, at: index?.hosts(near: source), in: apps)
                known[ObjectIdentifier(source)] = advised
                return advised
            }
            flaws += disagreements(in: release, for: hosts) + pinnedLifelines(of: release, among: lifelines)
            guard release.canStillChange || flaws.isEmpty else { return [summary(of: flaws, in: release)] }
            return flaws.map { $0.about(release) }
        }
    }

    private static func summary(of flaws: [Finding], in release: Release) -> Finding {
        Finding(
            flaws[0].code, severity: .info, release: release.info, place: flaws[0].place, subject: "old",
            cause: "old",
            .pins(.flawsOfOldRelease(flaws.map(\.code).distinct)))
    }

    private static func advice(on source: PinSource, at hosts: [Host]?, in apps: AppFiles) -> [Finding] {
        guard source.crash == nil else { return [] }
        let wanted = hosts.map { Set($0.flatMap(source.policies).map(\.pattern)) }
        return source.policies.filter { !$0.pins.isEmpty && wanted?.contains($0.pattern) != false }.flatMap { policy in
            let pooled = policy.pattern.exactHost.map { source.policies(for: $0).flatMap(\.pins) } ?? policy.pins
            return policy.advice(pooled: pooled, client: source.client, in: apps)
        }
    }

    /// Two stacks of one release share no pin for a host.
    private static func disagreements(in release: Release, for hosts: [Host]?) -> [Finding] {
        guard release.sources.count > 1 else { return [] }
        return release.exactHosts.distinct.filter { hosts?.contains($0) ?? true }.compactMap { host in
            let stacks = release.sources.map { $0.policies(for: host).flatMap(\.pins) }.filter { !$0.isEmpty }
            guard
                let other = stacks.dropFirst().first(where: {
                    Set($0.map(\.pin)).isDisjoint(with: stacks[0].map(\.pin))
                })
            else { return nil }
            return Finding(
                .pinsDisagree, at: other[0].place, host: host.name,
                .stacksDisagree(otherFile: stacks[0][0].place.file))
        }
    }

    /// Hosts that must stay reachable during a lockout, and are pinned.
    private static func pinnedLifelines(of release: Release, among endpoints: [Endpoint]) -> [Finding] {
        let reportHosts = release.sources.flatMap(\.reportHosts).map { (name: $0, role: Endpoint.Role.report) }
        let lifelines =
            reportHosts + endpoints.compactMap { endpoint in endpoint.role.map { (endpoint.host.name, $0) } }
        return lifelines.compactMap { name, role in
            guard let policy = Host(canonical: name).flatMap({ release.policies(for: $0).first(where: \.hasPinList) })
            else { return nil }
            return Finding(
                .pinnedLifeline, at: policy.place, host: name,
                key: role.rawValue, .lifeline(role))
        }
    }
}
