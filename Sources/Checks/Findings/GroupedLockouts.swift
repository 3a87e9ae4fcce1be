import Model
import Support

// One lockout stands for all the releases of an app that an endpoint refuses alike. Programs are
// still given one finding for each release.
extension Finding {
    /// The releases that it is about.
    package var releases: [ReleaseInfo] { group?.releases ?? release.map { [$0] } ?? [] }

    /// How many findings it stands for.
    package var releaseCount: Int { group?.releases.count ?? 1 }

    /// One for each of its releases.
    package var perRelease: [Finding] {
        guard let group else { return [self] }

        return zip(group.releases, group.places).map { release, place in
            var single = self
            single.group = nil
            single.release = release
            single.place = place
            if case .worded(let words) = fact { single.fact = .refusal(.stored(words)) }
            return single
        }
    }

    /// This lockout of the first of `releases`, as that of them all.
    package func grouping(_ releases: ReleaseGroup) -> Finding {
        var grouped = self
        grouped.group = releases
        grouped.release = releases.releases[0]

        return grouped
    }

    package func isAbout(_ other: ReleaseInfo) -> Bool {
        group?.releases.contains(where: other.isSameRelease) ?? release?.isSameRelease(as: other) ?? false
    }

    /// It was seen at a server, and is not about a build that has yet to ship.
    package var isLive: Bool { !addresses.isEmpty && release?.status != .upcoming }
}

extension [Finding] {
    /// The releases that they are about, each once.
    package var releases: [ReleaseInfo] {
        var seen: Set<String> = []
        return flatMap { finding in finding.group.map { seen.insert($0.key).inserted } == false ? [] : finding.releases
        }.joinedByRelease
    }
}
