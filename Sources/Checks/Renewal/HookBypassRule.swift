import Model
import Support
import Verdicts

/// The lineage is meant to be guarded, and its hook is gone, comes too late or has missed a refused pair.
enum HookBypassRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        RenewalPlan.lineages(of: endpoint).flatMap { lineage in
            weaknesses(of: lineage, at: endpoint) + [refusedPair(of: lineage, at: endpoint)].compactMap(\.self)
        }
    }

    private static func weaknesses(of lineage: Lineage, at endpoint: JudgedEndpoint) -> [Finding] {
        func finding(_ place: Place, subject: String, _ fact: HookFact) -> Finding {
            Finding(.hookIneffective, endpoint: endpoint.name, place: place, subject: subject, .hook(fact))
        }
        let hasFolder = !endpoint.files.installed(from: lineage).isEmpty
        let isSetUp = lineage.guardState.isSetUp
        let again = endpoint.command("guard", "--apply", of: lineage)
        var found = lineage.bypasses.map {
            finding(
                $0.place, subject: $0.message,
                .weakness($0.message, $0.fix.isEmpty ? .guardAgain(command: again) : .given($0.fix)))
        }
        if let earlier = lineage.earlierDeployment, isSetUp || !hasFolder {
            let remedy: HookFact.Remedy = isSetUp && earlier.place.line == nil ? .rename : .guardAgain(command: again)
            found.append(finding(earlier.place, subject: earlier.message, .weakness(earlier.message, remedy)))
        }
        if let program = lineage.missingProgram, isSetUp {
            found.append(
                finding(
                    Place(program), subject: "no program \(lineage.name)",
                    .programMissing(lineage: lineage.name, command: again)))
        }
        let target = hasFolder || endpoint.files.installed.isEmpty ? endpoint.settings.installTargets.first : nil
        guard lineage.lacksHook, found.isEmpty, isSetUp || target != nil else { return found }
        return [
            finding(
                lineage.hooksTurnedOff ?? Place(lineage.origin), subject: "no hook \(lineage.name)",
                .notRun(
                    LineageSummary(lineage), folder: target?.path, turnedOffAt: lineage.hooksTurnedOff, command: again))
        ]
    }

    /// It is in the client's files, so a server takes it at its next reload.
    private static func refusedPair(of lineage: Lineage, at endpoint: JudgedEndpoint) -> Finding? {
        let state = lineage.guardState
        guard state.isSetUp, !state.isPresentAccepted, state.hold == nil, !endpoint.files.isSettling,
            endpoint.files.installed(from: lineage).isEmpty, let chain = endpoint.files.newestChain(of: lineage),
            !endpoint.chains.contains(where: { $0.leaf == chain.leaf }),
            case let lost = endpoint.losses(on: HypotheticalChain(chain)), !lost.isEmpty,
            !endpoint.chains.contains(where: { Set(lost).isSubset(of: $0.verdicts.lockedOut) })
        else { return nil }
        return Finding(
            .hookIneffective, severity: .critical, endpoint: endpoint.name, place: Place(lineage.origin),
            subject: "got past \(lineage.name)",
            .hook(.gotPast(client: lineage.client, users: lost.title, RenewalFix(for: lineage, at: endpoint))))
    }
}
