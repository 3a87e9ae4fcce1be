import Model
import Support
import Verdicts

/// A pinned host for which no lineage was found. That is a gap if the endpoint's own `renewal` should hold one;
/// otherwise it may be renewed on another machine.
enum NoLineageRule {
    static func findings(in survey: RenewalSurvey, catalog: ReleaseCatalog) -> [Finding] {
        let covered = Set(survey.endpoints.map(\.endpoint.host))
        let hosts = (catalog.namedHosts + catalog.settings.endpoints.map(\.host).filter(catalog.pins)).distinct
        let gaps = Dictionary(grouping: survey.gaps) { $0.endpoint?.host }
        let managed = Set(catalog.settings.endpoints.filter { $0.managedBy != nil && $0.renewals.isEmpty }.map(\.host))
        let unseen = hosts.filter { !covered.contains($0) && !managed.contains($0) }.compactMap {
            finding(for: $0, gaps: gaps[$0] ?? [], in: catalog)
        }
        let patterns = catalog.releases.flatMap(\.sources).distinct(by: ObjectIdentifier.init).flatMap {
            UnwatchedPatternRule.policies(of: $0, notMatching: hosts + covered)
        }
        return unseen
            + patterns.filter { !$0.isDomainWatched }.map(\.policy.pattern.written).distinct.map {
                note(on: $0, port: nil)
            }
    }

    /// Nil if a gap with an error names the host already.
    private static func finding(for host: Host, gaps: [Gap], in catalog: ReleaseCatalog) -> Finding? {
        guard let gap = gaps.first else {
            return note(on: host.name, port: catalog.listedEndpoints(of: host).first?.name.port ?? HostPort.httpsPort)
        }
        guard gap.cause == .noLineage, let path = catalog.listedEndpoints(of: host).flatMap(\.renewals).first
        else { return nil }
        return Finding(
            .renewalUnknown, endpoint: gap.endpoint, place: Place(path), subject: "no lineage",
            .renewal(.noLineageInFile)
        ).reporting(gap)
    }

    private static func note(on name: String, port: Int?) -> Finding {
        var finding = Finding(
            .noLineage, cause: "",
            .renewal(.noLineage))
        finding.host = name
        finding.port = port
        return finding.reporting(Gap(.noLineage, kind: .minor))
    }
}
