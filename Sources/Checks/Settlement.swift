import FoundationEssentials
import Model
import Support
import Verdicts

/// Applies the config's waivers to findings, and names their owners.
struct Settlement {
    let catalog: ReleaseCatalog
    let time: Date
    /// The findings decide whether something is put in service.
    var isDeciding: Bool = false
    /// Why each held renewal that has been acknowledged was, by its finding's id or its cause.
    var acknowledged: [String: String] = [:]
    /// No waiver applies to these.
    var criticalCodes: Set<FindingCode> = []

    func settled(_ found: Finding) -> Finding {
        var finding = found
        // No waiver lets through a candidate that is out of date, since no client would take it.
        if !isDeciding || found.obstacle != .dates || found.release != nil {
            finding.waiver = catalog.settings.waivers.first { $0.covers(found, at: time) } ?? found.waiver
        }
        if found.code == .renewalBlocked,
            let reason = acknowledged[found.id]
                ?? acknowledged[Finding.key(of: found.code, cause: found.sharedCause ?? "")]
        {
            finding.waiver = Waiver(code: found.code, reason: reason)
        }
        // A chain that still works may be all that there is to put in service.
        if isDeciding, [.expiring, .chainExpiring].contains(found.code) { finding.severity = .warning }
        if finding.waiver != nil { finding.severity = .info }
        if criticalCodes.contains(finding.code) { finding.severity = .critical }
        let host = finding.host.flatMap(Host.init(canonical:)) ?? finding.gap?.endpoint?.host
        let listed = host.map(catalog.listedEndpoints) ?? []
        let endpoint = listed.first { $0.name.port == finding.port } ?? listed.first
        finding.owner = endpoint?.owner ?? (finding.machine == nil ? nil : finding.owner)
        finding.runbook = endpoint?.runbook ?? (finding.machine == nil ? nil : finding.runbook)
        return finding
    }

    /// With `hasVerdicts`, a release whose outcome is not known is a gap.
    func result(at judged: JudgedEndpoint, _ found: [Finding], hasVerdicts: Bool) -> EndpointResult {
        var findings = found.map(settled)
        for index in findings.indices where findings[index].isRefusal {
            findings[index].addressCount = Set(judged.evidence.observations.compactMap(\.address)).count
        }
        return EndpointResult(
            judged: judged, findings: findings,
            gaps: findings.compactMap(\.gap) + (hasVerdicts ? judged.verdictGaps : []) + judged.files.gaps)
    }

    func results(of rules: CheckLists.EndpointRules, at endpoints: [EndpointEvidence], hasVerdicts: Bool)
        -> [EndpointResult]
    {
        endpoints.map { seen in
            let judged = JudgedEndpoint(seen, catalog: catalog, at: time)
            return result(at: judged, rules.findings(for: judged), hasVerdicts: hasVerdicts)
        }
    }

    func result(in scope: Scope, _ found: [Finding], gaps: [Gap] = []) -> ScopeFindings {
        let findings = found.merged.map(settled)
        return ScopeFindings(scope: scope, findings: findings, gaps: (findings.compactMap(\.gap) + gaps).distinct)
    }

    /// `gaps` are those that were met beside the catalog's own.
    func result(of rules: CheckLists.AppRules, in apps: AppFiles, gaps: [Gap] = [], adding more: [Finding] = [])
        -> ScopeFindings
    {
        let all = (catalog.settings.gaps + gaps + apps.gaps).distinct
        let found = (CheckLists.inputs + rules).flatMap { $0.findings(in: apps) }
        return result(in: .catalog, InputGapRule.findings(for: all) + found + more, gaps: all)
    }

    /// One result for what shows only between the machines, and one for each. Nil `hosts` are all.
    func results(of machines: MachineSurvey?, about hosts: [Host]?) -> [ScopeFindings] {
        guard let survey = machines else { return [] }
        let found =
            MachineProblemRule.findings(in: survey, about: hosts)
            + SilentMachineRule.findings(in: survey, about: hosts, at: time)
            + DisagreeingRegionsRule.findings(in: survey, about: hosts, at: time)
        let byMachine = Dictionary(grouping: found, by: \.machine)
        return ([nil] + survey.machines.map(\.name)).map { name in
            result(
                in: name.map(Scope.machine) ?? .machines, byMachine[name] ?? [],
                gaps: survey.failure == nil ? [] : [Gap(.machinesUnavailable)])
        }
    }
}
