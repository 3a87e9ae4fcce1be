import Loading
import Model
import Renewals
import Rules
import Support
import System
import Verdicts

/// Judges the next renewal of lineages, offline.
package struct RenewalCheck {
    package let lineages: [Lineage]
    package let evaluation: Evaluation
    /// There is no lineage, and no error that could hide one.
    package let hasFoundNothing: Bool

    /// With no `paths`, the lineages that the config names, those in the clients' usual places, and those of a
    /// cluster that has been listed.
    package init(_ loaded: LoadedConfig, paths: [String], installTo: String?, acknowledged: [String: String] = [:])
        throws(InputError)
    {
        let fleet = RemoteSets.stored(for: loaded).fleet(of: loaded)
        let time = loaded.options.time
        var survey = try DiskSurvey(loaded, schedules: paths)
        var evidence = Evidence()
        let found = paths.isEmpty ? survey.finder.usual() : survey.finder.lineages(at: paths)
        var named: [Lineage] = []
        for endpoint in fleet.settings.endpoints where !endpoint.renewals.isEmpty {
            if paths.isEmpty {
                let own = survey.lineages(of: endpoint)
                named += own.lineages
                evidence.gaps += own.gaps
            } else if !found.lineages.contains(where: { $0.covers(endpoint.host) }), fleet.pins(endpoint.host),
                survey.lineages(of: endpoint).lineages.isEmpty
            {
                evidence.gaps.append(Gap(.noLineage, endpoint: endpoint.name))
            }
        }
        let cluster = paths.isEmpty ? loaded.cluster : nil
        named += cluster?.lineages ?? []
        evidence.gaps += (found.errors + (cluster?.errors ?? [])).map { Gap(.unreadable(.renewal, $0)) }
        evidence.acknowledged = acknowledged
        lineages = (named + found.lineages).distinct(by: \.identity)
        hasFoundNothing = lineages.isEmpty && !evidence.gaps.contains { $0.error != nil }
        for lineage in lineages {
            let endpoints = RenewalCheck.endpoints(of: lineage, in: fleet)
            let shared = installTo.map { [InstallTarget($0)] } ?? endpoints.map(\.installTargets).first { !$0.isEmpty }
            for var endpoint in endpoints {
                if endpoint.installTargets.isEmpty { endpoint.installTargets = shared ?? [] }
                let host = endpoint.host
                endpoint.installTargets.removeAll { [lineages] target in
                    lineage.leaf.map(target.takes) == false
                        && lineages.contains { $0.covers(host) && $0.leaf.map(target.takes) == true }
                }
                evidence.endpoints.append(
                    EndpointEvidence(
                        endpoint, files: survey.files(of: endpoint, lineages: [lineage], beside: lineages), at: time))
            }
        }
        evidence.lineages = lineages
        evidence.endpoints = RenewalWindows(loaded).addingStored(to: loaded.keySearcher.searched(evidence.endpoints))
        evaluation = evaluate(evidence, fleet: fleet, purpose: .renewal, at: time)
    }

    /// The pinned and the guarded endpoints that it covers; with none, one of its names.
    private static func endpoints(of lineage: Lineage, in fleet: Fleet) -> [Endpoint] {
        let pinned = fleet.pinnedEndpoints(named: lineage.hostNames)
        let ownNames = lineage.hostNames.compactMap { Host(typed: $0.replacing("*", with: Fleet.standInLabel)) }
        let others =
            fleet.settings.endpoints.filter { lineage.covers($0.host) } + ownNames.map { Endpoint(HostPort($0)) }
        return (pinned + others.filter { !$0.installTargets.isEmpty } + (pinned.isEmpty ? others.prefix(1) : []))
            .distinct(by: \.name)
    }
}
