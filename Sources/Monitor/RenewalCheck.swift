import Checks
import Kubernetes
import Loading
import Model
import Renewals
import Support
import Surveying
import System
import Verdicts

/// Judges the next renewal of lineages, offline.
package struct RenewalCheck {
    package let lineages: [Lineage]
    package let evaluation: Evaluation
    /// There is no lineage, and no error that could hide one.
    package let hasFoundNothing: Bool

    /// With no `paths`, the lineages that the config names, those in the clients' usual places, and those of a
    /// cluster that has been listed. With `skipsClosedPlaces`, a usual place that is closed is only a note, as in `check`.
    package init(
        _ loaded: LoadedConfig, paths: [String], installTo: String?, acknowledged: [String: String] = [:],
        skipsClosedPlaces: Bool = false
    )
        throws(InputError)
    {
        let catalog = RemoteSets.stored(for: loaded).catalog(of: loaded)
        let time = loaded.options.time
        var survey = try DiskSurvey(loaded, schedules: paths)
        var evidence = RenewalSurvey()
        let found = paths.isEmpty ? survey.finder.usual() : survey.finder.lineages(at: paths)
        var named: [Lineage] = []
        for endpoint in catalog.settings.endpoints where !endpoint.renewals.isEmpty {
            if paths.isEmpty {
                let endpointLineages = survey.lineages(of: endpoint)
                named += endpointLineages.lineages
                evidence.gaps += endpointLineages.gaps
            } else if !found.lineages.contains(where: { $0.covers(endpoint.host) }), catalog.pins(endpoint.host),
                survey.lineages(of: endpoint).lineages.isEmpty
            {
                evidence.gaps.append(Gap(.noLineage, endpoint: endpoint.name))
            }
        }
        let cluster = paths.isEmpty ? loaded.cluster : nil
        named += cluster?.lineages ?? []
        let closed = skipsClosedPlaces ? found.errors.filter { Files.isDenied($0.place.file) } : []
        evidence.gaps += (found.errors.filter { !closed.contains($0) } + (cluster?.errors ?? [])).map {
            Gap(.unreadable(.renewal, $0))
        }
        evidence.gaps += (found.skipped + closed).map { Gap(.lineageSkipped($0)) }
        evidence.acknowledged = acknowledged
        let discovered = found.lineages.map { lineage in
            var adjusted = lineage
            adjusted.isDiscovered = paths.isEmpty
            return adjusted
        }
        lineages = (named + discovered).distinct(by: \.identity)
        hasFoundNothing = lineages.isEmpty && !evidence.gaps.contains { $0.error != nil }
        for lineage in lineages {
            // Where a provider holds the key that apps see, a certificate on this machine is only the origin's.
            let endpoints = RenewalCheck.endpoints(of: lineage, in: catalog).filter {
                $0.managedBy == nil || !$0.renewals.isEmpty
            }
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
                        catalog.sharingBackupKeys(endpoint, on: [lineage.leaf].compactMap(\.self)),
                        files: survey.files(of: endpoint, lineages: [lineage], beside: lineages), at: time))
            }
        }
        evidence.lineages = lineages
        evidence.endpoints = RenewalWindows(loaded).addingStored(to: loaded.keySearcher.searched(evidence.endpoints))
        evaluation = evaluate(evidence, catalog: catalog, at: time)
    }

    /// The pinned and the guarded endpoints that it covers; with none, one of its names.
    private static func endpoints(of lineage: Lineage, in catalog: ReleaseCatalog) -> [Endpoint] {
        let pinned = catalog.pinnedEndpoints(named: lineage.hostNames)
        let ownNames = lineage.hostNames.compactMap { Host(typed: $0.replacing("*", with: ReleaseCatalog.sampleLabel)) }
        let others =
            catalog.settings.endpoints.filter { lineage.covers($0.host) } + ownNames.map { Endpoint(HostPort($0)) }
        return (pinned + others.filter { !$0.installTargets.isEmpty } + (pinned.isEmpty ? others.prefix(1) : []))
            .distinct(by: \.name)
    }
}
