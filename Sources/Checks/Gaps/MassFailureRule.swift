import Model
import Support
import Verdicts

/// Nine in ten of at least ten addresses fail alike, in a way that the monitor's own network could cause.
enum MassFailureRule: FleetRule {
    static let questions: Questions = .monitor
    private static let fewestAddresses: Int = 10

    static func findings(in run: Run) -> [Finding] {
        let seen = (run.evidence.endpoints + run.evidence.otherEndpoints).filter { !$0.isPending }
        guard seen.contains(where: { $0.observations.contains { $0.suspectFailure(in: run.fleet) != nil } }) else {
            return []
        }
        let addresses = seen.flatMap {
            $0.observations.grouped(by: \.address).map { $0[0].suspectFailure(in: run.fleet) }
        }
        guard addresses.count >= fewestAddresses,
            let alike = addresses.compactMap(\.self).grouped(by: \.self).max(by: { $0.count < $1.count }),
            alike.count * 10 >= addresses.count * 9
        else { return [] }
        return [
            Finding(
                .massFailure, cause: "", "\(alike.count) of \(addresses.count) addresses \(alike[0]).",
                detail: "Either there is an outage, or the monitor's own network is down or intercepted.",
                fix: "Try one of the hosts from another network, to tell which.")
        ]
    }
}

extension Observation {
    /// How it failed, if in a way that the monitor's own network could cause.
    package func suspectFailure(in fleet: Fleet) -> String? {
        guard let chain else { return "did not complete a TLS handshake" }
        guard chain.paths.isEmpty, fleet.roots.error == nil else { return nil }
        return "serve a chain from the unknown issuer \(chain.served[chain.served.count - 1].names.issuer.quoted)"
    }
}
