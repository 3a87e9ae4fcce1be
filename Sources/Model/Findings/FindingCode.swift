package enum Severity: String, Codable, CaseIterable, Comparable, Sendable {
    case info, warning, critical

    package var exitCode: Int32 {
        switch self {
        case .info: 0
        case .warning: 1
        case .critical: 2
        }
    }

    package static func < (left: Severity, right: Severity) -> Bool { left.exitCode < right.exitCode }
}

/// Every kind of finding, in the order in which those of one severity are listed. Each has a `descriptor`.
package enum FindingCode: String, Codable, CaseIterable, Sendable {
    case lockout
    case invalidChain = "invalid-chain"
    case unreachable
    case massFailure = "mass-failure"
    case reportSurge = "report-surge"
    case keyMismatch = "key-mismatch"
    case unloadableFile = "unloadable-file"
    case nameDropped = "name-dropped"
    case renewalWillRekey = "renewal-will-rekey"
    case renewalWillFail = "renewal-will-fail"
    case renewalBlocked = "renewal-blocked"
    case configRejected = "config-rejected"
    case malformedPin = "malformed-pin"
    case pinsMissing = "pins-missing"
    case weakKey = "weak-key"
    case revoked
    case compromisedKey = "compromised-key"

    case pinsUnreadable = "pins-unreadable"
    case renewalUnknown = "renewal-unknown"
    case fileUnreadable = "file-unreadable"
    case stateUnusable = "state-unusable"
    case hookFailed = "hook-failed"
    case reloadRefused = "reload-refused"
    case alertNotSent = "alert-not-sent"
    case fileNotWritten = "file-not-written"
    case listenerCertificate = "listener-certificate"
    case centreUnavailable = "centre-unavailable"
    case fleetUnavailable = "fleet-unavailable"
    case machineSilent = "machine-silent"
    case deviceLockout = "device-lockout"
    case pathDependent = "path-dependent"
    case incompleteChain = "incomplete-chain"
    case keyNotReused = "key-not-reused"
    case keyChanged = "key-changed"
    case intermediateChanged = "intermediate-changed"
    case caChanged = "ca-changed"
    case notDeployed = "not-deployed"
    case hookIneffective = "hook-ineffective"
    case nodesDisagree = "nodes-disagree"
    case regionsDisagree = "regions-disagree"
    case expiring
    case chainExpiring = "chain-expiring"
    case renewalOverdue = "renewal-overdue"
    case renewalMoved = "renewal-moved"
    case stagingRefused = "staging-refused"
    case stagingUnknown = "staging-unknown"
    case nextChain = "next-chain"
    case lifetimeCut = "lifetime-cut"
    case caChangeAhead = "ca-change-ahead"
    case noBackupPin = "no-backup-pin"
    case pinSetExpiring = "pin-set-expiring"
    case pinSetExpired = "pin-set-expired"
    case wrongHash = "wrong-hash"
    case intermediatePin = "intermediate-pin"
    case managedKey = "managed-key"
    case pinningBypassed = "pinning-bypassed"
    case neverMatches = "never-matches"
    case unwatchedPattern = "unwatched-pattern"
    case pinsDisagree = "pins-disagree"
    case dummyPin = "dummy-pin"
    case leafAndCAPins = "leaf-and-ca-pins"
    case certificatePin = "certificate-pin"
    case keyTypeLimit = "key-type-limit"
    case backupNotPinned = "backup-not-pinned"
    case pinnedLifeline = "pinned-lifeline"
    case pinsStale = "pins-stale"
    case sharesStale = "shares-stale"
    case hostUnpinned = "host-unpinned"
    case pinDropped = "pin-dropped"
    case foreignReports = "foreign-reports"
    case pinsetRefused = "pinset-refused"
    case pinsetRollback = "pinset-rollback"
    case killSwitch = "kill-switch"
    case ctWouldLockOut = "ct-would-lock-out"
    case ctUnknownKey = "ct-unknown-key"
    case ctUnavailable = "ct-unavailable"
    case monitorBehind = "monitor-behind"
    case testAlert = "test-alert"

    case lockoutAccepted = "lockout-accepted"
    case renewed
    case addressSkipped = "address-skipped"
    case addressMissing = "address-missing"
    case filesSkipped = "files-skipped"
    case codeNotRead = "code-not-read"
    case deviceAssumed = "device-assumed"
    case caTableOld = "ca-table-old"
    case ariUnavailable = "ari-unavailable"
    case crlUnavailable = "crl-unavailable"
    case sharesRead = "shares-read"
    case notProbed = "not-probed"
    case noLineage = "no-lineage"
    case notInstalled = "not-installed"
    case storedPinSet = "stored-pin-set"
    case notPinned = "not-pinned"
    case noOwner = "no-owner"

    package var rank: Int { FindingCode.ranks[self] ?? 0 }

    private static let ranks: [FindingCode: Int] = Dictionary(uniqueKeysWithValues: zip(allCases, 0...))
}
