import Model
import Support
import Verdicts

/// A pinned host for which no lineage was found. That is a gap if the endpoint's own `renewal` should hold one;
/// otherwise it may be renewed on another machine.
enum NoLineageRule: FleetRule {
    static let questions: Questions = .lineages

    static func findings(in run: Run) -> [Finding] {
        let fleet = run.fleet
        let covered = Set(run.judgedHosts)
        let hosts = (fleet.exactHosts + fleet.settings.endpoints.map(\.host).filter(fleet.pins)).distinct
        let gaps = Dictionary(grouping: run.evidence.gaps) { $0.endpoint?.host }
        let unseen = hosts.filter { !covered.contains($0) }.compactMap {
            finding(for: $0, gaps: gaps[$0] ?? [], in: fleet)
        }
        let patterns = fleet.releases.flatMap(\.sources).distinct(by: ObjectIdentifier.init).flatMap {
            UnwatchedPatternRule.policies(of: $0, notMatching: hosts + covered)
        }
        return unseen + patterns.map(\.pattern.written).distinct.map { note(on: $0, port: nil) }
    }

    /// Nil if a gap with an error names the host already.
    private static func finding(for host: Host, gaps: [Gap], in fleet: Fleet) -> Finding? {
        guard let gap = gaps.first else {
            return note(on: host.name, port: fleet.listedEndpoints(of: host).first?.name.port ?? HostPort.httpsPort)
        }
        guard gap.cause == .noLineage, let path = fleet.listedEndpoints(of: host).flatMap(\.renewals).first
        else { return nil }
        return Finding(
            .renewalUnknown, endpoint: gap.endpoint, place: Place(path), subject: "no lineage",
            "\(path) holds no readable certificate for \(host), so nothing tells which key its next renewal brings.",
            fix: "Correct the endpoint's `renewal`."
        ).reporting(gap)
    }

    private static func note(on name: String, port: Int?) -> Finding {
        var finding = Finding(
            .noLineage, cause: "",
            "No certificate for a pinned host is among those that were read, so its renewal was not judged.",
            fix: "Run `pinwatch renewal` on the machine that renews it, or name its file as the endpoint's `renewal`.")
        finding.host = name
        finding.port = port
        return finding.reporting(Gap(.noLineage, kind: .minor))
    }
}
