import OSSupport
import PinCore
import Renewals

extension LoadedConfig {
    /// Judges the next renewal of each lineage at `paths`; with none, of those that the config names or that lie
    /// in the clients' usual places. It needs no network.
    package func renewal(_ paths: [String], installTo: String? = nil) throws -> (
        lineages: [Lineage], report: Evaluation
    ) {
        let time = options.time
        let finder = LineageFinder(environment: options.environment, paths: paths)
        var survey = DiskSurvey(finder: finder, builder: try chainBuilder())
        let named =
            paths.isEmpty ? listed.flatMap { survey.lineages(of: $0) } + finder.usual() : finder.lineages(at: paths)
        let lineages = named.distinct(by: { [$0.client, $0.name, $0.leaf?.fingerprint.base64] })
        guard !lineages.isEmpty || !survey.errors.isEmpty else {
            throw Failure.usage(
                "no ACME client's certificates were found\(paths.isEmpty ? " in the usual places; give a PATH" : "")")
        }
        var findings: [Finding] = []
        var hosts: [Host] = []
        for lineage in lineages {
            let pinned = pinnedEndpoints(named: lineage.hostNames)
            let others =
                listed.filter { lineage.covers($0.host) }
                + lineage.hostNames.compactMap(Host.init(typed:)).map { Endpoint(HostPort($0)) }
            let endpoints = (pinned + others.filter { $0.installTo != nil } + (pinned.isEmpty ? others.prefix(1) : []))
                .distinct(by: \.name)
            let folder = installTo ?? endpoints.lazy.compactMap(\.installTo).first
            for var endpoint in endpoints {
                endpoint.installTo = endpoint.installTo ?? folder
                let files = survey.files(of: endpoint, lineages: [lineage])
                findings +=
                    JudgedEndpoint(endpoint, observations: [], files: files, fleet: fleet, at: time).renewalFindings
            }
            if endpoints.isEmpty, let failure = lineage.failure { findings.append(Finding(failure, audience: nil)) }
            if fleet.releases.isEmpty, let doubt = lineage.doubtWithoutApps { findings.append(doubt) }
            hosts += endpoints.map(\.host)
        }
        findings += fleet.sourceFindings(for: hosts, at: time).filter {
            [.pinsUnreadable, .pinsMissing].contains($0.code)
        }
        return (
            lineages,
            Evaluation(
                time: time, fleet: fleet, findings: findings + unfetchedRemotePins, errors: errors + survey.errors)
        )
    }
}
