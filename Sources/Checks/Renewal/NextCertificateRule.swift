import Model
import Support
import Verdicts

/// The client's settings ask for another certificate than the present one: without a pinned name, or from another CA.
enum NextCertificateRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        RenewalPlan.lineages(of: endpoint).flatMap {
            droppedName(of: $0, at: endpoint) + otherIssuer(of: $0, at: endpoint)
        }
    }

    private static func droppedName(of lineage: Lineage, at endpoint: JudgedEndpoint) -> [Finding] {
        let matches = endpoint.host.matches(certificateName:)
        guard lineage.droppedNames.contains(where: matches), !lineage.names.contains(where: matches),
            var finding = DroppedNameRule.finding(
                for: endpoint.host, in: endpoint.catalog, by: .nextRenewal(lineage: lineage.name))
        else { return [] }
        finding.port = endpoint.name.port
        finding.place = lineage.place
        return [finding]
    }

    private static func otherIssuer(of lineage: Lineage, at endpoint: JudgedEndpoint) -> [Finding] {
        guard let reason = lineage.issuerChange, let base = endpoint.files.newestChain(of: lineage) else { return [] }
        let coming = Set(lineage.authorities.flatMap(\.certificates).map(\.pin))
        let authorities = base.signers.keys.map(\.pin).filter { $0 != base.leaf.pin && !coming.contains($0) }
        let already = Set(endpoint.losses(on: HypotheticalChain(base)))
        let exposed = endpoint.losses(on: HypotheticalChain(base, without: authorities)).filter { cohort in
            !already.contains(cohort) && !endpoint.pins(of: cohort).contains { coming.contains($0.pin) }
        }
        return exposed.map {
            Finding(
                .renewalUnknown, endpoint: endpoint.name, release: $0.info, place: lineage.place,
                subject: "issuer of \(lineage.name)",
                .renewal(.otherIssuer(LineageSummary(lineage), why: reason))
            ).reporting(Gap(.nextKeyUnknown, endpoint: endpoint.name, release: $0.info))
        }
    }
}
