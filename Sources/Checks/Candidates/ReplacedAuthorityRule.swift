import FoundationEssentials
import Model
import Support
import Verdicts

/// A private CA is about to lose the key that releases rest on. Every certificate that it issued after that would be
/// refused.
enum ReplacedAuthorityRule {
    static func findings(replacing old: Certificate, with new: [Certificate], in catalog: ReleaseCatalog, at time: Date)
        -> [Finding]
    {
        catalog.watchedEndpoints.flatMap { endpoint in
            let lost = catalog.releases.filter { release in
                rests(release, on: [old], for: endpoint.host, at: time)
                    && !rests(release, on: new, for: endpoint.host, at: time)
            }
            .map(Cohort.init)
            return lost.unaccepted.map {
                Finding(
                    .lockout, endpoint: endpoint.name, release: $0.info, subject: old.pin.base64, cause: old.pin.base64,
                    .refusal(.ofReplacedAuthority(old)))
            }
        }
    }

    /// Whether it pins one of these CAs, or trusts one in place of its device's roots.
    private static func rests(_ release: Release, on authorities: [Certificate], for host: Host, at time: Date) -> Bool
    {
        let anchors = release.sources.compactMap { $0.anchors(for: host) }.flatMap(\.bundled.keys)
        let trusted = Set((anchors + (release.roots.areChosen ? release.roots.certificates : [])).map(\.pin))
        let pins = release.pins(for: host, at: time).filter { $0.level != .leaf }
        return authorities.contains { authority in
            pins.isEmpty ? trusted.contains(authority.pin) : pins.contains { $0.matches(authority, position: 1) }
        }
    }
}
