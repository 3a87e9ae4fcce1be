import FoundationEssentials
import Model
import Support
import Verdicts

/// What probes and files show of some endpoints.
package struct Survey: Sendable {
    package enum Extent: Sendable {
        /// All that is watched, with the apps.
        case everything
        /// Hosts that somebody named, with what the apps pin for them.
        case namedHosts
        /// One of the daemon's batches, with the daemon's own health. It looks at the apps apart.
        case batch
    }

    package let extent: Extent
    package var endpoints: [EndpointEvidence]
    /// The latest that is known of the endpoints that a batch did not probe.
    package var others: [EndpointEvidence] = []
    /// Those of pinwatch itself.
    package var gaps: [Gap]
    /// Nil if the config names no other machines.
    package var machines: MachineSurvey?
    /// For a batch, which has no `machines`: the endpoints that those report a lineage for.
    package var renewedElsewhere: Set<HostPort> = []
    /// What the state file remembers. An endpoint that is absent is not compared with its past.
    package var histories: [HostPort: EndpointHistory] = [:]
    /// Why each held renewal that has been acknowledged was, by its finding's id or its cause.
    package var acknowledged: [String: String] = [:]

    package init(_ extent: Extent, endpoints: [EndpointEvidence], gaps: [Gap] = []) {
        self.extent = extent
        self.endpoints = endpoints
        self.gaps = gaps
    }
}

/// What the ACME clients' files show, with no probe.
package struct RenewalSurvey: Sendable {
    /// One for each lineage at each of its endpoints.
    package var endpoints: [EndpointEvidence] = []
    package var lineages: [Lineage] = []
    package var gaps: [Gap] = []
    package var acknowledged: [String: String] = [:]

    package init() {}
}

/// `check`, `report`, `/probe` and the daemon's batches.
package func evaluate(_ survey: Survey, catalog: ReleaseCatalog, at time: Date) -> Evaluation {
    let catalog = catalog.knowing(survey.endpoints.flatMap(\.revocations))
    let settlement = Settlement(catalog: catalog, time: time, acknowledged: survey.acknowledged)
    var drifts: [HostPort: Drift] = [:]
    let endpoints = survey.endpoints.map { probed in
        var seen = probed
        if var memory = survey.histories[seen.endpoint.name]?.memory {
            _ = memory.see(seen.chains.map { ChainRecord(path: $0.served) })
            seen.hasKeptKey = !seen.chains.isEmpty && seen.chains.allSatisfy { memory.hasKept($0.leaf.pin) }
        }
        if survey.renewedElsewhere.contains(seen.endpoint.name)
            || survey.machines?.renewals(of: seen.endpoint.name).isEmpty == false
        {
            seen.files.isRenewedElsewhere = true
        }
        var judged = JudgedEndpoint(seen, catalog: catalog, at: time)
        judged.groupsReleases = true
        let drift = survey.histories[seen.endpoint.name].map { Drift(of: judged, since: $0) }
        drifts[seen.endpoint.name] = drift
        return settlement.result(
            at: judged, CheckLists.ofServers.findings(for: judged) + (drift?.findings ?? []), hasVerdicts: true)
    }
    let ofMonitor =
        MassFailureRule.findings(among: survey.endpoints + survey.others, in: catalog)
        + MonitorGapRule.findings(for: survey.gaps)
    var general = [settlement.result(in: .monitor, ofMonitor, gaps: survey.gaps)]
    if survey.extent != .batch {
        let isWhole = survey.extent == .everything
        let apps = AppFiles(catalog, judging: survey.endpoints, isAboutAllHosts: isWhole, at: time)
        let rules = CheckLists.ofApps + (isWhole ? [UnwatchedPatternRule.self] : [])
        general =
            [settlement.result(of: rules, in: apps, gaps: survey.gaps)] + general
            + settlement.results(of: survey.machines, about: apps.hosts)
        // A timer knows nothing of a daemon that shares its state file.
        for index in general.indices { general[index].unseen = isWhole ? .daemon : .all }
    }
    return Evaluation(
        .servers, catalog: catalog, time: time, endpoints: endpoints, general: general, drifts: drifts,
        machines: survey.machines,
        keepsGroups: survey.extent == .batch)
}

/// `renewal`.
package func evaluate(_ survey: RenewalSurvey, catalog: ReleaseCatalog, at time: Date) -> Evaluation {
    let settlement = Settlement(catalog: catalog, time: time, acknowledged: survey.acknowledged)
    var apps = AppFiles(catalog, judging: survey.endpoints, at: time)
    apps.judgesNoChain = true
    let ofLineages =
        NoLineageRule.findings(in: survey, catalog: catalog)
        + UnjudgedLineageRule.findings(in: survey, catalog: catalog)
    return Evaluation(
        .renewals, catalog: catalog, time: time,
        endpoints: settlement.results(
            of: CheckLists.renewal + CheckLists.renewalRecord, at: survey.endpoints, hasVerdicts: false),
        general: [settlement.result(of: [], in: apps, gaps: survey.gaps, adding: ofLineages)])
}

/// `forecast`. What is served is judged while it is valid, and what lies ahead as of `start`.
package func evaluate(
    forecastOf served: [EndpointEvidence], machines: MachineSurvey?, catalog: ReleaseCatalog, from start: Date
)
    -> Evaluation
{
    let settlement = Settlement(catalog: catalog, time: start)
    let endpoints = served.map { seen in
        let judged = ForecastBasis.endpoint(from: seen, catalog: catalog, start: start)
        let found =
            (CheckLists.verdicts + CheckLists.reach + CheckLists.forecast).findings(for: judged)
            + (CheckLists.renewal + CheckLists.outlook).findings(
                for: JudgedEndpoint(judged.evidence, catalog: catalog, at: start))
        return settlement.result(at: judged, found.merged, hasVerdicts: true)
    }
    let apps = AppFiles(catalog, judging: served, at: start)
    return Evaluation(
        .chains, catalog: catalog, time: start, endpoints: endpoints,
        general: [
            settlement.result(
                of: [AuthorityTableRule.self], in: apps,
                adding: PinDesignRule.findings(in: apps).filter { $0.code == .intermediatePin })
        ] + settlement.results(of: machines, about: apps.hosts),
        machines: machines)
}

/// `ct`: the endpoints have the certificates that were logged for them.
package func evaluate(logsOf served: [EndpointEvidence], gaps: [Gap], catalog: ReleaseCatalog, at time: Date)
    -> Evaluation
{
    let settlement = Settlement(catalog: catalog, time: time)
    let apps = AppFiles(catalog, judging: served, at: time)
    return Evaluation(
        .other, catalog: catalog, time: time,
        endpoints: settlement.results(of: [LoggedCertificateRule.self], at: served, hasVerdicts: false),
        general: [settlement.result(of: [], in: apps, gaps: gaps, adding: FeedGapRule.findings(for: gaps))])
}
