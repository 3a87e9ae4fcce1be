import Model
import Support
import Verdicts

/// A package holds one of the endpoint's keys where nothing was read, so it pins in a way that cannot be judged.
enum PackageHitRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        let hits = endpoint.files.keyHits
        guard !hits.isEmpty else { return [] }
        let found = endpoint.catalog.cohorts.map { cohort in
            let matches: [[Pin]?] =
                endpoint.chains.isEmpty ? [nil] : endpoint.chains.map { $0.verdicts[cohort]?.result.matched }
            return (
                cohort: cohort,
                hits: matches.flatMap { cohort.release.unexplained(among: hits, at: endpoint.host, matched: $0) }
                    .distinct
            )
        }
        .filter { !$0.hits.isEmpty }
        let accepted = (found.map(\.cohort) + endpoint.chains.flatMap(\.verdicts.lockedOut)).accepted
        return found.flatMap { cohort, own in
            own.grouped { [$0.code, $0.entry] }.map { same in
                var finding = finding(for: same, of: cohort.release, at: endpoint)
                if accepted.contains(cohort) { finding.severity = .info }
                return finding.reporting(
                    Gap(
                        .verdictUnknown, kind: accepted.contains(cohort) ? .minor : nil, endpoint: endpoint.name,
                        release: cohort.info))
            }
        }
    }

    private static func finding(for hits: [KeyHit], of release: Release, at endpoint: JudgedEndpoint) -> Finding {
        let entry = hits[0].entry
        let path = release.packages.first { $0.identity == hits[0].code }?.path(of: entry) ?? entry
        let held = endpoint.files.keyHits.filter { $0.code == hits[0].code && $0.entry == entry }
        var nearby = NearbyPins()
        nearby.path = entry
        nearby.hosts = [endpoint.host.name]
        nearby.literals = held.compactMap(\.hashes.first).distinct
        let fact: ReleaseFact =
            hits[0].failure.map { .notSearched(entry: entry, failure: $0, nearby) }
            ?? .holdsKeys(
                held.distinct(by: \.hashes.first), leaves: endpoint.chains.map { ($0.leaf.pin, $0.isLive) }, nearby)
        return Finding(
            .pinsUnreadable, endpoint: endpoint.name, release: release.info, place: Place(path),
            subject: entry, cause: entry,
            .release(fact))
    }
}
