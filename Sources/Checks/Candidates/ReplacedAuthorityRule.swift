import Model
import Support
import Verdicts

/// A private CA is about to lose the key that releases rest on. Every certificate that it issued after that would be
/// refused.
enum ReplacedAuthorityRule: FleetRule {
    static let questions: Questions = .comingKeys

    static func findings(in run: Run) -> [Finding] {
        guard let (old, new) = run.evidence.replacedAuthority, old.pin != new.first?.pin else { return [] }
        return run.fleet.watchedEndpoints.flatMap { endpoint in
            let lost = run.fleet.releases.filter { release in
                rests(release, on: [old], for: endpoint.host, in: run)
                    && !rests(release, on: new, for: endpoint.host, in: run)
            }
            .map(Cohort.init)
            return lost.unaccepted.map {
                Finding(
                    .lockout, endpoint: endpoint.name, release: $0.info, subject: old.pin.base64, cause: old.pin.base64,
                    lockoutHeadline([$0.info], hosts: [endpoint.name.label], isLive: false),
                    detail: "The CA \(old.label.quoted) would no longer have the key \(old.pin).",
                    fix: "Renew the CA with the key that it has.")
            }
        }
    }

    /// Whether it pins one of these CAs, or trusts one in place of its device's roots.
    private static func rests(_ release: Release, on authorities: [Certificate], for host: Host, in run: Run) -> Bool {
        let anchors = release.sources.flatMap { source in
            [source.policies(for: host).first?.anchors ?? source.baseAnchors].compactMap(\.self).flatMap(\.bundled.keys)
        }
        let trusted = Set((anchors + (release.roots.areChosen ? release.roots.certificates : [])).map(\.pin))
        let pins = release.pins(for: host, at: run.time).filter { $0.level != .leaf }
        return authorities.contains { authority in
            pins.isEmpty ? trusted.contains(authority.pin) : pins.contains { $0.matches(authority, position: 1) }
        }
    }
}
