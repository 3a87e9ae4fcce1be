import FoundationEssentials
import Model
import Support
import Verdicts

/// A certificate is near its end, or past its renewal. Both are measured in parts of the lifetime, so a certificate of
/// a few days is not always in alarm.
enum AgeingRule: EndpointRule {
    /// With no lineage to tell, a certificate of up to this many days is taken to be renewed by a client's defaults.
    private static let longestAutomatic: Int = 100

    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.filter { $0.leaf.isCurrent(at: endpoint.time) }.compactMap { served in
            let plan = RenewalPlan(of: served.chain, at: endpoint)
            let isAutomatic =
                plan.lineage != nil || (plan.provider == nil && served.leaf.lifetimeDays <= longestAutomatic)
            return finding(
                for: served.leaf, isOverdue: isAutomatic && plan.timeline.isOverdue(at: endpoint.time), at: endpoint,
                addresses: served.addresses, client: nil)
        }
    }

    static func finding(
        for leaf: Certificate, isOverdue: Bool, at endpoint: JudgedEndpoint, addresses: [String], client: String?
    ) -> Finding? {
        let left = leaf.notAfter.timeIntervalSince(endpoint.time)
        let isExpiring = left >= 0 && left < RenewalSchedule.lastStretch(of: leaf.lifetime)
        guard isExpiring || isOverdue || left < 0 else { return nil }
        return Finding(
            isExpiring ? .expiring : .renewalOverdue,
            severity: isExpiring && leaf.isNearItsEnd(at: endpoint.time) ? .critical : nil, endpoint: endpoint.name,
            addresses: addresses,
            subject: leaf.fingerprint.base64, cause: leaf.fingerprint.base64,
            .chain(.ageing(end: leaf.notAfter, left: left, client: client)))
    }
}

extension Certificate {
    /// It is time to wake somebody: the last twentieth of its lifetime, and at most a week.
    func isNearItsEnd(at time: Date) -> Bool { notAfter.timeIntervalSince(time) < min(lifetime / 20, 7 * .day) }
}
