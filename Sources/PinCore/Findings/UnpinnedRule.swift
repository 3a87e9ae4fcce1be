extension JudgedEndpoint {
    /// A watched host that a release does not pin. It warns if the release pins a name one slip away.
    var unpinned: [Finding] {
        guard isPinnedBy.contains(false) else { return [] }
        let apps = concernedApps
        return zip(fleet.releases, isPinnedBy).compactMap { release, isPinned in
            guard !isPinned, release.audience.status != .retired,
                release.sources.allSatisfy({ $0.unreadable == nil && $0.crash == nil && $0.blindSpot == nil })
            else { return nil }
            let slip = release.canStillChange ? nearestPinnedName(in: release) : nil
            guard slip != nil || apps.contains(release.audience.app) else { return nil }
            return Finding(
                .notPinned, severity: slip == nil ? .info : .warning, endpoint: endpoint.name,
                audience: release.audience,
                cause: slip ?? "", "\(release.audience.name) has no pin for \(endpoint.host).",
                detail: slip.map { "It pins \($0), which looks like a misspelling." },
                fix: slip == nil ? "Nothing, unless the host is meant to be pinned." : "Correct the name in the app.")
        }
    }

    /// Names that differ only in digits, as `api1` and `api2` do, are siblings and not slips.
    private func nearestPinnedName(in release: Release) -> String? {
        let letters = endpoint.host.name.filter { !$0.isNumber }
        let near = release.sources.lazy.flatMap(\.policies).filter(\.constrains).map(\.pattern.name)
        guard let name = nearestSpelling(of: endpoint.host.name, among: near, within: 1) else { return nil }
        let isSibling =
            name.filter { !$0.isNumber } == letters
            || name.prefix { $0 != "." }.count < 3 && name.drop { $0 != "." } == endpoint.host.name.drop { $0 != "." }
        return isSibling ? nil : name
    }
}
