import Model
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

extension UnwatchedPatternRule: FleetRule {
    static let questions: Questions = .coverage

    static func findings(in run: Run) -> [Finding] {
        guard !run.fleet.settings.watchesOnlyListed else { return [] }
        // A set that is to be signed may name no host that was not probed.
        let isSigning = run.purpose == .pinSet
        let hosts = isSigning ? run.judgedHosts : run.fleet.watchedEndpoints.map(\.host)
        let ignored = isSigning ? [] : run.fleet.settings.endpoints.filter { !$0.isWatched }.map(\.host)
        var known: [ObjectIdentifier: [Policy]] = [:]
        return run.fleet.releases.filter { $0.info.status != .retired }.flatMap { release in
            release.sources.flatMap { source in
                let unwatched =
                    known[ObjectIdentifier(source)] ?? policies(of: source, notMatching: hosts, ignoring: ignored)
                known[ObjectIdentifier(source)] = unwatched
                return unwatched.map { policy in
                    let name = policy.pattern.written
                    let problem = SourceProblem(
                        .unwatchedPattern, at: policy.place, host: name,
                        "No watched host matches \(name), so its pins were not checked.",
                        fix: "List the hosts that the app uses under `endpoints` in the config.")
                    return Finding(problem, release: release.info).reporting(
                        Gap(.unwatchedPattern, release: release.info))
                }
            }
        }
    }
}
