import Model
import Support
import Verdicts

/// No watched host matches a pattern, so nobody is looking at the servers that it pins. If only its bare domain is
/// watched, that is a note, since the app may use no other name.
package enum UnwatchedPatternRule {
    package typealias Unwatched = (policy: Policy, isDomainWatched: Bool)

    /// The policies of `source` that none of `hosts` falls under, less the exact ones for `ignored`, and those that take in
    /// subdomains of which none is among `hosts`.
    package static func policies(of source: PinSource, notMatching hosts: [Host], ignoring ignored: [Host] = [])
        -> [Unwatched]
    {
        let matches = hosts.flatMap { host in source.matching(host).map { (host: host, pattern: $0.pattern) } }
        let seen = Set(matches.map(\.pattern) + ignored.map { HostPattern(name: $0.name, reach: .exact) })
        // A host with an entry of its own says nothing of the others under a wider pattern.
        let seenBelow = Set(
            hosts.flatMap { host in source.matching(host).prefix(1).map(\.pattern).filter { $0.name != host.name } }
                .map(\.name))
        return source.policies.filter { policy in
            policy.constrains && policy.pattern.flaw == nil
                && !(policy.pattern.includesSubdomains
                    ? seenBelow.contains(policy.pattern.name) : seen.contains(policy.pattern))
        }
        .map { ($0, seen.contains($0.pattern)) }
    }
}

extension UnwatchedPatternRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        guard !apps.catalog.settings.watchesOnlyListed else { return [] }
        // A set that is to be signed may name no host that was not probed.
        let isSigning = apps.isPinSet
        let hosts = HostIndex(isSigning ? apps.judgedHosts : apps.catalog.watchedEndpoints.map(\.host))
        let ignored = isSigning ? [] : apps.catalog.settings.endpoints.filter { !$0.isWatched }.map(\.host)
        var known: [ObjectIdentifier: [Unwatched]] = [:]
        return apps.catalog.releases.filter { $0.info.status != .retired }.flatMap { release in
            release.sources.flatMap { source in
                let unwatched =
                    known[ObjectIdentifier(source)]
                    ?? policies(of: source, notMatching: hosts.hosts(near: source), ignoring: ignored)
                known[ObjectIdentifier(source)] = unwatched
                return unwatched.filter { !isSigning || !$0.isDomainWatched }.map { finding(for: $0, of: release) }
            }
        }
    }

    private static func finding(for unwatched: Unwatched, of release: Release) -> Finding {
        let (policy, isNote) = unwatched
        var finding = Finding(
            .unwatchedPattern, at: policy.place, host: policy.pattern.written,
            isNote ? .subdomainsUnwatched : .unwatched
        ).about(release)
        if isNote { finding.severity = .info }
        return finding.reporting(Gap(.unwatchedPattern, kind: isNote ? .minor : nil, release: release.info))
    }
}
