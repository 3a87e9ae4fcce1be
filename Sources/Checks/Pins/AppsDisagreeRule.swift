import Model
import Support
import Verdicts

/// Two apps pin one host, both to CAs or both to keys of their own, and share no pin.
enum AppsDisagreeRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        apps.catalog.namedHosts.compactMap { host in
            let sets = apps.catalog.releases(naming: host).filter(\.canStillChange).map {
                (release: $0.info, pins: $0.pins(for: host, at: apps.time))
            }
            .filter { !$0.pins.isEmpty }
            guard let first = sets.first,
                let other = sets.first(where: {
                    $0.release.app != first.release.app && $0.pins.areAllOfAuthorities == first.pins.areAllOfAuthorities
                        && Set($0.pins.map(\.pin)).isDisjoint(with: first.pins.map(\.pin))
                })
            else { return nil }
            var finding = Finding(
                .pinsDisagree, at: other.pins[0].place, host: host.name, key: first.release.app,
                .appsDisagree(other: first.release))
            finding.release = other.release
            return finding
        }
    }
}
