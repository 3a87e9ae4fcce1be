import FoundationEssentials
import Model
import Support

/// What a finding says of a lineage. The sentences in it are those of the client's reader.
package struct LineageSummary: Sendable {
    package let name: String
    package let client: String
    package let reason: String
    package let evidence: String
    package let fix: String

    init(_ lineage: Lineage) {
        name = lineage.name
        client = lineage.client
        reason = lineage.reason
        evidence = lineage.evidence
        fix = lineage.fix
    }
}

/// When a renewal is due.
package enum Due: Sendable {
    case now, by(Day), unknown

    init(_ date: Date?, at time: Date) { self = date.map { $0 <= time ? .now : .by($0.day) } ?? .unknown }
}

/// About the renewals to come.
package enum RenewalFact: Sendable {
    package enum CutHarm: Sendable {
        case byHand
        case afterIssue(Double)
        case timeLeft(Double)
        case notAutomatic
        case newKeys(users: String, RenewalFix?)
    }

    case nextKeyRefused(LineageSummary, Due, users: String, isOneRelease: Bool, RenewalFix)
    case nextKeyUnknown(LineageSummary, isChainUnjudged: Bool, RenewalFix)
    case nextKeyWithoutApps(LineageSummary)
    case authorityKeyRefused(LineageSummary, Due, users: String)
    case authorityKeyUnknown(LineageSummary, isChainSeen: Bool)
    case otherIssuer(LineageSummary, why: String)
    case needsSameIntermediate(Certificate, command: String)
    case unnamed
    case unnamedBy(Due, users: String)
    case noLineage
    case noLineageInFile
    case filesSkipped([String])
    case windowMoved(RenewalWindow)
    case windowUnknown(cause: String)
    case lifetimeCut(LifetimeCut, CutHarm)
    case authorityChange(AuthorityEvent.Cause, on: Day, command: String)
}

/// About the hook, and what it did.
package enum HookFact: Sendable {
    package enum Reason: Sendable {
        case decision(Decision)
        case denial(of: ObjectName, by: String, faults: [Finding])
        /// As the hook noted them at the time.
        case noted([String], missingNames: [String])
    }

    package enum Reload: Sendable { case safe, unknown, refused(HoldFix) }
    package enum Bypass: Sendable { case pointServer(at: String), rollback(command: String) }
    package enum Remedy: Sendable { case guardAgain(command: String), rename, given(String) }

    /// `left` is the time until the finding's deadline.
    case held(left: Double?, Reason?, HoldFix)
    case wentAhead(end: Date, hasExpired: Bool)
    case notStopped(client: String, canBeChanged: Bool, HoldFix)
    case servedAnyway(Bypass)
    case gotPast(client: String, users: String, RenewalFix)
    case reloadFailed(String, command: String?)
    case waitRanOut
    case neverInstalled(folder: String, command: String)
    case notReloaded(Reload)
    /// What the client's reader found in its settings.
    case weakness(String, Remedy)
    case programMissing(lineage: String, command: String)
    case notRun(LineageSummary, folder: String?, turnedOffAt: Place?, command: String)
}
