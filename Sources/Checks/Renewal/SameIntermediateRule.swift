import Model
import Support
import Verdicts

/// A cohort survives the next renewal only if a public CA picks the same intermediate again.
enum SameIntermediateRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.presentChains.flatMap { findings(for: $0, at: endpoint) }
    }

    private static func findings(for chain: Chain, at endpoint: JudgedEndpoint) -> [Finding] {
        guard let issuer = chain.issuer, !issuer.isSelfSigned,
            endpoint.pinsInUse.contains(where: { $0.pin == issuer.pin })
                || chain.paths.contains(where: { $0.anchor.pin == issuer.pin }),
            case let plan = RenewalPlan(of: chain, at: endpoint), plan.authority != .private
        else { return [] }
        let key = plan.nextKey ?? .fresh
        let withSame = endpoint.verdicts(on: HypotheticalChain(chain, leaf: key))
        let losses = endpoint.losses(on: HypotheticalChain(chain, leaf: key, exchanging: [issuer.pin: nil]))
        return losses.filter { cohort in
            let pins = endpoint.pins(of: cohort)
            // Pins with no root that lasts are advised against where they are written.
            return withSame[cohort]?.outcome == .connects
                && !pins.map(\.pin).areFleeting(at: endpoint.time)
        }.map { cohort in
            Finding(
                .intermediatePin, endpoint: endpoint.name, release: cohort.info, place: withSame[cohort]?.result.place,
                subject: issuer.pin.base64, cause: issuer.pin.base64,
                .renewal(.needsSameIntermediate(issuer, command: endpoint.recommendation)))
        }
    }
}
