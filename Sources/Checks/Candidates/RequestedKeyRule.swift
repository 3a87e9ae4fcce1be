import FoundationEssentials
import Model
import Support
import Verdicts

/// A certificate is about to be ordered for a key that users refuse, or that is not safe.
enum RequestedKeyRule {
    static func findings(for request: RequestedKey, in catalog: ReleaseCatalog, at time: Date) -> [Finding] {
        request.endpoints.flatMap { endpoint in
            guard request.names.isEmpty || request.names.contains(where: endpoint.host.matches(certificateName:)) else {
                return DroppedNameRule.finding(for: endpoint.host, in: catalog, by: .request).map { [$0] } ?? []
            }
            let judged = JudgedEndpoint(
                EndpointEvidence(endpoint, files: request.files, at: time), catalog: catalog, at: time)
            return faults(of: request, at: judged) + refusals(of: request, at: judged)
                + PackageHitRule.findings(for: judged)
        }
    }

    /// As with a chain, a fault of the key in use is no fault of its renewal.
    private static func faults(of request: RequestedKey, at endpoint: JudgedEndpoint) -> [Finding] {
        let key = request.key
        let weak = key.isBreakable ? [WeakKeyRule.finding(for: key, at: endpoint.name)] : []
        let leaked = endpoint.catalog.hasLeaked(key.pin) ? [LeakedKeyRule.finding(for: key.pin, at: endpoint.name)] : []
        return (weak + leaked).map { request.replaced?.leaf.key == key ? $0.asOldFault : $0 }
    }

    private static func refusals(of request: RequestedKey, at endpoint: JudgedEndpoint) -> [Finding] {
        let apps = endpoint.concernedApps
        let verdicts = endpoint.catalog.cohorts.filter {
            apps.contains($0.info.app) || $0.release.hasUnknownPins(for: endpoint.host)
        }
        .map { endpoint.verdict(of: $0, onRequestFor: request.key, replacing: request.replaced) }
        let refused = verdicts.filter(\.isLockout)
        let open = verdicts.filter { $0.outcome == .unknown }
        let accepted = refused.map(\.cohort).accepted
        let acceptedWithOpen = (refused + open).map(\.cohort).accepted
        let pin = request.key.pin
        let lockouts = refused.map { verdict in
            let isAccepted = accepted.contains(verdict.cohort)
            let finding = Finding(
                isAccepted ? .lockoutAccepted : .lockout, endpoint: endpoint.name, release: verdict.release,
                place: verdict.result.place, subject: pin.base64, cause: pin.base64,
                .refusal(.ofRequest(key: pin, why: verdict.result.detail))
            ).taking(isAccepted ? .lossAccepted : nil)
            return !isAccepted && isOutAlready(verdict.cohort, before: request, at: endpoint)
                ? finding.asOldFault : finding
        }
        return lockouts
            + open.map { verdict in
                let isAccepted = acceptedWithOpen.contains(verdict.cohort)
                return Finding(
                    verdict.result.reason == .pinsUnreadable ? .pinsUnreadable : .pathDependent,
                    severity: isAccepted ? .info : .warning, endpoint: endpoint.name, release: verdict.release,
                    subject: pin.base64, cause: verdict.result.detail,
                    .candidate(.keyAloneUndecided(why: verdict.result.detail))
                )
                .reporting(
                    Gap(
                        .verdictUnknown, kind: isAccepted ? .minor : nil, endpoint: endpoint.name,
                        release: verdict.release))
            }
    }

    /// The cohort refuses the key in use as well, and no certificate that it pins is given up.
    private static func isOutAlready(_ cohort: Cohort, before request: RequestedKey, at endpoint: JudgedEndpoint)
        -> Bool
    {
        guard let inUse = request.replaced, inUse.leaf.covers(endpoint.host) else { return false }
        return endpoint.verdict(of: cohort, onRequestFor: inUse.leaf.key, replacing: inUse).isLockout
            && !endpoint.pins(of: cohort).contains { $0.matches(inUse.leaf, position: 0) }
    }
}
