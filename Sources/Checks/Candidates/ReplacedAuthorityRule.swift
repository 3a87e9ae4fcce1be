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
        func losses(at host: Host) -> [Cohort] {
            catalog.releases.filter { loses($0, old, to: new, for: host, at: time) }.map(Cohort.init).unaccepted
        }
        let named = (catalog.settings.endpoints + catalog.watchedEndpoints).map(\.name).distinct
        // The CA may issue for any host, so those count too that nobody watches or spells out.
        let patterns = catalog.releases.flatMap(\.sources).flatMap(\.policies).map(\.pattern).distinct
        let others = (patterns + [.everyHost]).flatMap(\.samples).distinct.map { HostPort($0) }
        let ofNamed = named.flatMap { name in losses(at: name.host).map { (name: name, cohort: $0) } }
        let told = Set(ofNamed.map(\.cohort))
        let ofOthers = others.flatMap { name in losses(at: name.host).map { (name: name, cohort: $0) } }
        return (ofNamed + ofOthers.filter { !told.contains($0.cohort) }.distinct(by: \.cohort)).map { name, cohort in
            Finding(
                .lockout, endpoint: name, release: cohort.info, subject: old.pin.base64, cause: old.pin.base64,
                .refusal(.ofReplacedAuthority(old)))
        }
    }

    /// Whether it pins the old CA and no new one, or trusts the old one and no new one in place of its device's roots.
    private static func loses(
        _ release: Release, _ old: Certificate, to new: [Certificate], for host: Host, at time: Date
    ) -> Bool {
        let anchors = release.sources.compactMap { $0.anchors(for: host) }.flatMap(\.bundled.keys)
        let trusted = Set((anchors + (release.roots.areChosen ? release.roots.certificates : [])).map(\.pin))
        let pins = release.pins(for: host, at: time).filter { $0.level != .leaf }
        func isTrusted(_ authority: Certificate) -> Bool { trusted.contains(authority.pin) }
        func isPinned(_ authority: Certificate) -> Bool { pins.contains { $0.matches(authority, position: 1) } }
        return isTrusted(old) && !new.contains(where: isTrusted) || isPinned(old) && !new.contains(where: isPinned)
    }
}
