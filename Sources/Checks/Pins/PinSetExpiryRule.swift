import FoundationEssentials
import Model
import Support
import Verdicts

/// Pins that will soon stop being enforced, or have.
enum PinSetExpiryRule: AppRule {
    /// Long enough to ship a release and have most users take it.
    private static let notice: Double = 60 * .day

    static func findings(in apps: AppFiles) -> [Finding] {
        apps.catalog.releases.flatMap { release in
            apps.findings(in: release) { expiries(in: $0, at: apps.time) }.map {
                $0.noteOnly(if: !release.canStillChange)
            }
        }
    }

    private static func expiries(in source: PinSource, at time: Date) -> [Finding] {
        source.policies.compactMap { policy in
            guard policy.hasPinList, let day = policy.expires, day.start < time + notice else { return nil }
            let hasLapsed = time >= source.client.lapse(of: day)
            return Finding(
                hasLapsed ? .pinSetExpired : .pinSetExpiring, at: policy.place, host: policy.pattern.written,
                key: "\(day)", .expiry(day))
        }
    }
}
