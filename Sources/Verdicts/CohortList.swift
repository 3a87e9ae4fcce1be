import Model

/// Cohorts in order, with which of them must reach the same verdicts.
package final class CohortList: Sendable {
    /// Releases with one profile differ in nothing that bears on a verdict.
    private struct Profile: Hashable {
        let sources: [ObjectIdentifier]
        let roots: String
        let hasOwnRoots: Bool
        let hasLostPins: Bool
        let builds: [BuildTarget]
        let negotiates: [KeyTypeName]
        let platforms: [Platform]
    }

    package let cohorts: [Cohort]
    let positions: [Cohort: Int]
    /// For each cohort, the number of its release's profile.
    private let profiles: [Int]
    /// For each cohort, the position of the first one with its profile and its device.
    private let firstAlike: [Int]

    init(_ cohorts: [Cohort]) {
        struct Kind: Hashable {
            let profile: Int
            let device: Device?
        }
        var numbers: [Profile: Int] = [:]
        var firsts: [Kind: Int] = [:]
        let profiles = cohorts.map(\.release).map { release in
            let profile = Profile(
                sources: release.sources.map(ObjectIdentifier.init), roots: release.roots.label,
                hasOwnRoots: release.roots.isReleasesOwn,
                hasLostPins: release.hasLostPins, builds: release.devices.builds,
                negotiates: release.devices.negotiates, platforms: release.platforms)
            numbers[profile] = numbers[profile] ?? numbers.count
            return numbers[profile, default: 0]
        }
        self.cohorts = cohorts
        self.profiles = profiles
        positions = Dictionary(zip(cohorts, 0...)) { first, _ in first }
        firstAlike = cohorts.indices.map { position in
            let kind = Kind(profile: profiles[position], device: cohorts[position].device)
            firsts[kind] = firsts[kind] ?? position
            return firsts[kind, default: position]
        }
    }

    /// Each distinct thing is judged once.
    func verdicts(on offer: Offer, hits: [KeyHit]) -> VerdictTable {
        var judge = Judge(offer)
        var indices: [Int32] = []
        indices.reserveCapacity(cohorts.count)
        for (position, first) in firstAlike.enumerated() {
            indices.append(
                first < position
                    ? indices[first] : Int32(judge.index(for: cohorts[position], profile: profiles[position])))
        }
        // The copy drops the spare capacity, which adds up over many endpoints.
        let table = VerdictTable(self, distinct: judge.verdicts.map(\.self), indices: indices)
        return hits.isEmpty ? table : table.replacing { $0.doubting(hits, at: offer.host) }
    }
}
