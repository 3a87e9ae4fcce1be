import FoundationEssentials
import Model
import Support

/// What the circumstances make of a finding's usual fix.
package enum Stance: Sendable {
    case lossAccepted
    case doNotDeploy
    /// Nothing shows whether the chain in use has the same fault.
    case uncompared
    case letThrough(rollback: String)
    case stopRotation(isServed: Bool)
}

/// One way out of a lockout.
package enum RecoveryStep: Sendable {
    case doNotShip(keyInUse: Pin)
    case providersConsole(String)
    case byHand
    case onItsServer
    case rollback(command: String, keyPath: String)
    case earlierKey(path: String, command: String?)
    case backupKey(KeyFile, command: String?)
    case pinnedKey(mayHaveLeaked: Bool)
    case avoid(root: String, toReach: String)
    case pinnedAuthorities([String])
    case anyPinnedAuthority
    case waitForLapse(Day)
    case emergencyRelease
}

/// The way out of a refusal that lies in a device, and not in its pins.
package enum DeviceAdvice: Sendable {
    case crossCertificate(CrossCertificate, stillFailing: [Device])
    case serverSettings(TLSSettings)
    case replacement(RevocationFix)
    case trustedRoot, keyOnEveryPath, keyType, staple, newCertificate
}

/// How to make a lineage renew with a key that the releases accept. No command here needs the CA to leave the server
/// working.
package enum RenewalFix: Sendable {
    /// As the client's reader gives it.
    case setting(String)
    case wholeCertificatePinned
    case restore(keyPath: String?, thenSetting: String)
    case order(keyPath: String, command: String)
    case rollback(command: String, keyPath: String, to: String?)
    case otherIssuer
    case findKey(command: String)
}

/// How to get past a hold.
package enum HoldFix: Sendable {
    case closeGap
    case mend(Finding)
    case restorePinnedKey
    case renewal(RenewalFix)
    /// The hook has put the earlier pair back. `isDue` if the client orders at its next run.
    case atSource(Hold, LineageSummary, missingNames: [String], isDue: Bool, rollback: String, force: String)
    /// As the admission webhook answered.
    case given(String)
}

/// How a key and a certificate that do not belong together are put right.
package enum PairRepair: Sendable { case deployOwnKey, restoreSecret(ObjectName), rollback(command: String) }

/// How to replace a revoked certificate.
package enum RevocationFix: Sendable {
    case sameKey(command: String)
    /// No client on this machine can be told to order it.
    case elsewhere(certificateName: String)
    /// The command is nil unless this machine has a backup key that the releases accept.
    case otherKey(command: String?)
}
