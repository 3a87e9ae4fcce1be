import FoundationEssentials
import Model
import Support

/// Probers in different places are served different keys for one host.
enum DisagreeingRegionsRule {
    static func findings(in survey: MachineSurvey, about hosts: [Host]?, at time: Date) -> [Finding] {
        survey.disagreements.filter { hosts?.contains($0.endpoint.host) ?? true }.map {
            seen in
            let sides = seen.views.sorted { $0.key < $1.key }.grouped(by: \.value).map { ($0.map(\.key), $0[0].value) }
            // After a change of key, each prober sees it at its own next look.
            let isNew = time.timeIntervalSince(seen.since ?? .distantPast) < 2 * survey.grace
            return Finding(
                .regionsDisagree, severity: isNew ? .info : nil, endpoint: seen.endpoint,
                .outside(.regionsDisagree(sides)))
        }
    }
}
