import Support

// In a large fleet, one lockout stands for all the releases of an app that an endpoint refuses alike. Programs are
// still given one finding for each release.
extension Finding {
    /// The releases that it is about.
    package var releases: [ReleaseInfo] { group?.releases ?? release.map { [$0] } ?? [] }

    /// How many findings it stands for.
    package var unfoldedCount: Int { group?.releases.count ?? 1 }

    /// One for each of its releases.
    package var unfolded: [Finding] {
        guard let group else { return [self] }
        let hosts = [hostLabel ?? ""]
        return zip(group.releases, group.places).map { release, place in
            var own = self
            own.group = nil
            own.release = release
            own.place = place
            own.headline = lockoutHeadline([release], hosts: hosts, isLive: isLive)
            return own
        }
    }

    /// This lockout of the first of `releases`, as that of them all.
    package func folding(_ releases: ReleaseGroup) -> Finding {
        var folded = self
        folded.group = releases
        folded.release = releases.releases[0]
        folded.headline = lockoutHeadline(releases.title, isPlural: true, hosts: [hostLabel ?? ""], isLive: isLive)
        return folded
    }

    package func isAbout(_ other: ReleaseInfo) -> Bool {
        group?.releases.contains(where: other.isSameRelease) ?? release?.isSameRelease(as: other) ?? false
    }

    /// It was seen at a server, and is not about a build that has yet to ship.
    var isLive: Bool { !addresses.isEmpty && release?.status != .upcoming }
}

extension [Finding] {
    /// The releases that they are about, each once.
    package var releases: [ReleaseInfo] {
        var seen: Set<String> = []
        return flatMap { finding in finding.group.map { seen.insert($0.key).inserted } == false ? [] : finding.releases
        }.joinedByRelease
    }
}
