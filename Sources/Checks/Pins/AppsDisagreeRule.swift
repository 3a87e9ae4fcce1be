import Model
import Verdicts

/// Two apps pin one host, both to CAs or both to keys of their own, and share no pin.
enum AppsDisagreeRule: FleetRule {
    static let questions: Questions = .audit

    static func findings(in run: Run) -> [Finding] {
        run.fleet.exactHosts.compactMap { host in
            let sets = run.fleet.releases.filter(\.canStillChange).map {
                (release: $0.info, pins: $0.pins(for: host, at: run.time))
            }
            .filter { !$0.pins.isEmpty }
            guard let first = sets.first,
                let other = sets.first(where: {
                    $0.release.app != first.release.app && $0.pins.areAllOfAuthorities == first.pins.areAllOfAuthorities
                        && Set($0.pins.map(\.pin)).isDisjoint(with: first.pins.map(\.pin))
                })
            else { return nil }
            let problem = SourceProblem(
                .pinsDisagree, at: other.pins[0].place, host: host.name,
                "\(first.release.name) and \(other.release.name) share no pin for \(host), so a change may suit only one.",
                fix: "Give both apps one list.")
            return Finding(problem, release: other.release)
        }
    }
}
