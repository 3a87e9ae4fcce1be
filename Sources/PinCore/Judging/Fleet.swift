import FoundationEssentials

/// Every release that is judged, and the settings that bear on all of them.
package struct Fleet: Sendable {
    package let releases: [Release]
    /// The roots of a release that names none of its own.
    package let roots: Roots
    package let waivers: [Waiver]
    package let compromisedKeys: Set<Pin>
    /// The default roots, with every certificate that some release trusts besides.
    package let allRoots: Roots
    /// For each release, a number shared by all releases that must reach the same verdicts.
    let profiles: [Int]

    private struct Profile: Hashable {
        let sources: [ObjectIdentifier]
        let roots: String
    }

    package init(releases: [Release], roots: Roots, waivers: [Waiver] = [], compromisedKeys: Set<Pin> = []) {
        self.releases = releases
        self.roots = roots
        self.waivers = waivers
        self.compromisedKeys = compromisedKeys
        var numbers: [Profile: Int] = [:]
        var anchors = roots.certificates
        profiles = releases.map { release in
            let profile = Profile(sources: release.sources.map(ObjectIdentifier.init), roots: release.roots.label)
            if let number = numbers[profile] { return number }
            anchors.formUnion(release.roots.certificates)
            for source in release.sources {
                for stated in source.policies.map(\.anchors) + [source.baseAnchors] {
                    if let stated { anchors.formUnion(stated.bundled.keys) }
                }
            }
            numbers[profile] = numbers.count
            return numbers.count - 1
        }
        allRoots = Roots(includesSystem: roots.includesSystem, certificates: anchors, label: roots.label)
    }

    /// The hosts that the apps' policies spell out.
    package var exactHosts: [Host] { releases.flatMap(\.exactHosts).distinct }

    package func pins(_ host: Host) -> Bool { releases.contains { $0.constrains(host) } }

    /// The shortest valid path, under the default roots if there is one.
    package func path(of chain: Chain, at time: Date) -> [Certificate]? {
        chain.shortestValidPath(roots: roots, at: time) ?? chain.shortestValidPath(roots: allRoots, at: time)
    }

    /// Of the releases that one endpoint refuses, those whose loss is accepted: retired, or within `tolerate`.
    package func accepted(among refused: [Audience]) -> Set<Audience> {
        var accepted = Set(refused.filter { $0.status == .retired })
        for group in refused.distinct.filter({ $0.status == .live }).grouped(by: \.app) {
            let tolerate = releases.first { $0.audience.app == group[0].app }?.tolerate ?? 0
            let shares = group.compactMap(\.share)
            if shares.count == group.count, shares.reduce(0, +) <= tolerate + 1e-9 { accepted.formUnion(group) }
        }
        return accepted
    }
}
