import FoundationEssentials
import Model
import Support

/// What a device asks of a leaf under one of its own roots, and not under a root that was added to it.
/// Follows `SecPolicy.c` and `SecPolicyServer.c` in apple-oss-distributions/Security, and `PolicyImpl` in
/// google/conscrypt.
struct PublicRootPolicy {
    let limits: DeviceLimits
    /// Nil if it rests on an API level that the app targets, and that is not known.
    let needsTransparency: Bool?

    private static let longestDays: Int = 398
    /// 2020-09-01.
    private static let capStart: Date = Date(timeIntervalSince1970: 1_598_918_400)
    /// A leaf that lasts longer needs a third timestamp.
    private static let longestDaysWithTwo: Int = 180

    func fault(of leaf: Certificate, under root: DeviceRoot) -> ClientResult? {
        if limits.limitsLeaves, leaf.notBefore >= PublicRootPolicy.capStart,
            leaf.lifetimeDays > PublicRootPolicy.longestDays
        {
            return .refused(
                .untrusted, stage: .device,
                "The certificate lasts \(leaf.lifetimeDays) days, and Apple allows \(PublicRootPolicy.longestDays) under a public root."
            )
        }
        if limits.platform == .ios, let day = root.lastIssueOnApple, leaf.notBefore >= day.end {
            var result = ClientResult.refused(
                .untrusted, stage: .device,
                "Apple refuses certificates that were issued under \(root.name.quoted) after \(day).")
            result.assumption =
                limits.hasConfirmedDistrusts
                ? nil : "Versions before iOS 18 are taken to have Apple's later distrusts too."
            return result
        }
        let needed = leaf.lifetimeDays > PublicRootPolicy.longestDaysWithTwo ? 3 : 2
        guard needsTransparency != false, leaf.timestampCount < needed else { return nil }
        var result = ClientResult.refused(
            .untrusted, stage: .device,
            "The certificate embeds \(counted(leaf.timestampCount, "SCT")), and Certificate Transparency needs \(needed)."
        )
        result.assumption =
            "The server is taken to send no SCTs by TLS or OCSP"
            + (needsTransparency == nil ? ", and the app to target API \(DeviceLimits.transparencyTarget)." : ".")
        return result
    }
}

extension Validator {
    /// The validation that a device does for every client on it.
    init(_ policy: PublicRootPolicy) {
        let limits = policy.limits
        self = limits.platform == .android ? AndroidRules.validator : AppleRules.validator
        takesSHA1 = limits.takesSHA1
        publicRootPolicy = policy
        if !limits.limitsLeaves {
            longestLeafDays = nil
            needsServerAuth = false
        }
    }
}
