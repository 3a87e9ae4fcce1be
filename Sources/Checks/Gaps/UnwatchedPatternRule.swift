import Model
import Support
import Verdicts

/// No watched host matches a pattern, so nobody is looking at the servers that it pins.
package enum UnwatchedPatternRule {
    /// The policies of `source` that none of `hosts` falls under, less the exact ones for `ignored`.
    package static func policies(of source: PinSource, notMatching hosts: [Host], ignoring ignored: [Host] = [])
        -> [Policy]
    {
        let seen = Set(
            hosts.flatMap(source.matching).map(\.pattern) + ignored.map { HostPattern(name: $0.name, reach: .exact) })
        return source.policies.filter { $0.constrains && $0.pattern.flaw == nil && !seen.contains($0.pattern) }
    }
}

extension UnwatchedPatternRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        guard !apps.catalog.settings.watchesOnlyListed else { return [] }
        // A set that is to be signed may name no host that was not probed.
        let isSigning = apps.isPinSet
        let hosts = isSigning ? apps.judgedHosts : apps.catalog.watchedEndpoints.map(\.host)
        let ignored = isSigning ? [] : apps.catalog.settings.endpoints.filter { !$0.isWatched }.map(\.host)
        var known: [ObjectIdentifier: [Policy]] = [:]
        return apps.catalog.releases.filter { $0.info.status != .retired }.flatMap { release in
            release.sources.flatMap { source in
                let unwatched =
                    known[ObjectIdentifier(source)] ?? policies(of: source, notMatching: hosts, ignoring: ignored)
                known[ObjectIdentifier(source)] = unwatched
                return unwatched.map { policy in
                    Finding(.unwatchedPattern, at: policy.place, host: policy.pattern.written, .unwatched).about(
                        release
                    ).reporting(Gap(.unwatchedPattern, release: release.info))
                }
            }
        }
    }
}
