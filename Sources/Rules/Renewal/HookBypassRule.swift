import Model
import Support
import Verdicts

/// There is a hook's folder, and a renewal has a way to the server that goes round it, or no way into it.
enum HookBypassRule: EndpointRule {
    static let questions: Questions = .renewal

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        RenewalPlan.lineages(of: endpoint).flatMap { lineage -> [Finding] in
            let isGuarded = !endpoint.files.installed(from: lineage).isEmpty
            let bypasses = (isGuarded ? lineage.bypasses : []).map {
                Finding($0.code, endpoint: endpoint.name, place: $0.place, subject: $0.message, $0.message, fix: $0.fix)
            }
            let isMeant = isGuarded || endpoint.files.installed.isEmpty
            guard lineage.lacksHook, isMeant, let target = endpoint.settings.installTargets.first else {
                return bypasses
            }
            return bypasses + [
                Finding(
                    .hookIneffective, endpoint: endpoint.name, place: Place(lineage.origin),
                    subject: "no hook \(lineage.name)",
                    "\(lineage.client) does not run the hook for \(lineage.name), so no renewal will reach \(target.path).",
                    fix: "Run `\(endpoint.command("guard", "--apply"))`.")
            ]
        }
    }
}
