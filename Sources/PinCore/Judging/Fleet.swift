import FoundationEssentials

/// Every release that is judged, and the settings that bear on all of them.
package struct Fleet: Sendable {
    package let releases: [Release]
    /// The roots of a release that names none of its own.
    package let roots: Roots
    package let waivers: [Waiver]
    package let compromisedKeys: Set<Pin>
    /// Changes at a CA that the config announces.
    package let authorityChanges: [AuthorityChange]
    /// The default roots, with every certificate that some release trusts besides.
    package let allRoots: Roots
    /// For each release, a number shared by all releases that must reach the same verdicts.
    private let profiles: [Int]

    private struct Profile: Hashable {
        let sources: [ObjectIdentifier]
        let roots: String
    }

    package init(
        releases: [Release], roots: Roots, waivers: [Waiver] = [], compromisedKeys: Set<Pin> = [],
        authorityChanges: [AuthorityChange] = []
    ) {
        self.authorityChanges = authorityChanges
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

    /// One verdict for each release, in order. Releases with the same sources and roots are judged once.
    func verdicts(_ judge: (Release) -> Verdict) -> [Verdict] {
        var known: [Int: Verdict] = [:]
        return zip(releases, profiles).map { release, profile in
            let verdict = known[profile] ?? judge(release)
            known[profile] = verdict
            return Verdict(audience: release.audience, client: verdict.client, result: verdict.result)
        }
    }

    /// The fleet with only some of its releases. Every root stays trusted.
    func keeping(_ isKept: (Release) -> Bool) -> Fleet {
        Fleet(releases: releases.filter(isKept), roots: allRoots, waivers: waivers, compromisedKeys: compromisedKeys)
    }

    package func waiving(_ finding: Finding, at time: Date) -> Finding {
        guard let waiver = waivers.first(where: { $0.covers(finding, at: time) }) else { return finding }
        var waived = finding
        (waived.severity, waived.waiver) = (.info, waiver)
        return waived
    }

    /// The hosts that the apps' policies spell out.
    package var exactHosts: [Host] { releases.flatMap(\.exactHosts).distinct }

    package func pins(_ host: Host) -> Bool { releases.contains { $0.constrains(host) } }

    /// The shortest valid path, under the default roots if there is one.
    package func path(of chain: Chain, at time: Date) -> [Certificate]? {
        chain.shortestValidPath(roots: roots, at: time) ?? chain.shortestValidPath(roots: allRoots, at: time)
    }

    /// Of the releases that one endpoint refuses, those whose loss is accepted: retired, or within `tolerate`.
    package func accepted(among refused: [ReleaseInfo]) -> Set<ReleaseInfo> {
        guard !refused.isEmpty else { return [] }
        var accepted = Set(refused.filter { $0.status == .retired })
        for group in refused.distinct.filter({ $0.status == .live }).grouped(by: \.app) {
            let tolerate = releases.first { $0.audience.app == group[0].app }?.tolerate ?? 0
            let shares = group.compactMap(\.share)
            if shares.count == group.count, shares.reduce(0, +) <= tolerate + 1e-9 { accepted.formUnion(group) }
        }
        return accepted
    }
}
