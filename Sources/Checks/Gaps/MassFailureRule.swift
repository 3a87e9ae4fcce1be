import Model
import Support
import Verdicts

/// Nine in ten of at least ten addresses fail alike, in a way that the monitor's own network could cause.
enum MassFailureRule {
    private static let fewestAddresses: Int = 10

    static func findings(among endpoints: [EndpointEvidence], in catalog: ReleaseCatalog) -> [Finding] {
        let seen = endpoints.filter { !$0.isPending }
        guard seen.contains(where: { $0.observations.contains { $0.suspectFailure(in: catalog) != nil } }) else {
            return []
        }
        let addresses = seen.flatMap {
            $0.observations.grouped(by: \.address).map { $0[0].suspectFailure(in: catalog) }
        }
        guard addresses.count >= fewestAddresses,
            let alike = addresses.compactMap(\.self).grouped(by: \.self).max(by: { $0.count < $1.count }),
            alike.count * 10 >= addresses.count * 9
        else { return [] }
        return [
            Finding(
                .massFailure, cause: "",
                .chain(.massFailure(count: alike.count, of: addresses.count, issuer: alike[0].unknownIssuer)))
        ]
    }
}

package struct SuspectFailure: Hashable {
    /// Nil if no handshake was completed.
    let unknownIssuer: String?
}

extension Observation {
    /// How it failed, if in a way that the monitor's own network could cause.
    package func suspectFailure(in catalog: ReleaseCatalog) -> SuspectFailure? {
        guard let chain else { return SuspectFailure(unknownIssuer: nil) }
        guard chain.paths.isEmpty, catalog.roots.error == nil else { return nil }
        return SuspectFailure(unknownIssuer: chain.served.last?.names.issuer)
    }
}
