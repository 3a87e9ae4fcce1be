import Model
import Support
import Verdicts

/// A chain that may come without anybody asking would lock out users who connect today.
enum NextChainRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard endpoint.catalog.roots.error == nil else { return [] }
        return risks(at: endpoint).flatMap { risk in
            let lost = risk.losses(in: endpoint.catalog)

            let isUrgent = risk.isCertain && NextKeyRule.isNear(risk.due, at: endpoint.time)
            let users = (lost.isEmpty ? risk.cohorts : lost).title
            let fact = OutlookFact.nextChain(risk, users: users, command: endpoint.recommendation)
            let setting = risk.isOrdered ? endpoint.files.lineages.lazy.compactMap(\.ordering.place).first : nil
            return zip(risk.cohorts, risk.places).filter { lost.isEmpty || lost.contains($0.0) }.map { cohort, place in
                Finding(
                    .nextChain, severity: lost.isEmpty ? .info : isUrgent ? .critical : .warning,
                    endpoint: endpoint.name,
                    release: cohort.info, place: setting ?? place, subject: risk.isByDevices ? "devices" : "",
                    cause: "\(users) \(risk.isByDevices) \(risk.reasons.map { "\($0.cause) \($0.root ?? "")" })",
                    .outlook(fact))
            }
        }
    }

    static func risks(at endpoint: JudgedEndpoint) -> [NextChainRisk] {
        guard let provider = endpoint.providerOfUnseenChain else {
            return endpoint.presentChains.flatMap { NextChainRisk.all(after: $0, at: endpoint) }
        }
        return NextChainRisk.all(of: provider, at: endpoint)
    }
}

extension JudgedEndpoint {
    /// The provider that makes its keys, if the run is offline and has no chain for it.
    var providerOfUnseenChain: Provider? {
        guard evidence.observations.isEmpty, presentChains.isEmpty, settings.authority != .private else { return nil }
        return settings.managedBy.flatMap { $0.hasOwnKey ? nil : $0 }
    }

    /// The command that prints the pins to ship.
    var recommendation: String { command("pin", "--recommend") }
}

extension ReleaseCatalog {
    func recommendation(for host: String) -> String {
        "pinwatch pin " + ([host, "--recommend"] + settings.flags).map(\.shellWord).joined(separator: " ")
    }
}
