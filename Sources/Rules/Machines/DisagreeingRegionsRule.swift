import FoundationEssentials
import Model
import Support

/// Probers in different places are served different keys for one host.
enum DisagreeingRegionsRule: FleetRule {
    static let questions: Questions = .machines

    static func findings(in run: Run) -> [Finding] {
        (run.evidence.machines?.disagreements ?? []).filter { run.hosts?.contains($0.endpoint.host) ?? true }.map {
            seen in
            let sides = seen.views.sorted { $0.key < $1.key }.grouped(by: \.value).map { alike in
                "From \(listed(alike.map(\.key))): \(listed(alike[0].value))."
            }
            // After a change of key, each prober sees it at its own next look.
            let isNew = run.time.timeIntervalSince(seen.since ?? .distantPast) < 2 * (run.evidence.machines?.grace ?? 0)
            return Finding(
                .regionsDisagree, severity: isNew ? .info : nil, endpoint: seen.endpoint,
                "\(seen.endpoint.label) serves different keys in different places.",
                detail: sides.joined(separator: " "),
                fix:
                    "Deploy one key everywhere. If several are meant, pin them all and waive this. List a prober that is gone under `fleet.retired`."
            )
        }
    }
}
