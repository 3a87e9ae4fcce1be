/// What a finding means for users, most pressing first.
package enum AlertState: String, Codable, CaseIterable, Comparable, Sendable {
    /// Users are refused now.
    case outage
    /// A bad renewal was stopped.
    case held
    /// Users will be refused, or may be.
    case atRisk = "at-risk"
    /// Something could not be read, reached or decided.
    case blind
    case notice

    private var rank: Int { AlertState.allCases.firstIndex(of: self) ?? 0 }

    package static func < (left: AlertState, right: AlertState) -> Bool { left.rank < right.rank }
}

extension Finding {
    fileprivate static let blindCodes: Set<FindingCode> = [
        .unreachable, .massFailure, .pinsMissing, .pinsUnreadable, .renewalUnknown, .fileUnreadable, .stateUnusable,
        .hookFailed, .reloadRefused, .alertNotSent, .pathDependent, .unwatchedPattern, .ctUnavailable, .monitorBehind,
        .noLineage, .fileNotWritten, .listenerCertificate, .centreUnavailable, .fleetUnavailable, .machineSilent,
    ]
    private static let noticeCodes: Set<FindingCode> = FindingCode.chainChanges.union([
        .foreignReports, .killSwitch, .ctUnknownKey, .testAlert,
    ])

    package var state: AlertState {
        if severity == .info { return .notice }
        if code == .renewalBlocked || isHeldBack == true { return .held }
        if code == .reportSurge || isRefusal && isLive { return .outage }
        return code.isBlind ? .blind : Finding.noticeCodes.contains(code) ? .notice : .atRisk
    }

    /// It says that a chain is refused, or would be.
    package var isRefusal: Bool { code == .lockout || code == .invalidChain }

    /// Whether it only tells another side of `lead`, an outage or a hold at the same host.
    package func isPart(of lead: Finding) -> Bool {
        if lead.code == .renewalBlocked, isHeldBack == true { return code != .renewalBlocked }
        guard host == lead.host, port == lead.port else { return false }
        if lead.code == .renewalBlocked { return code == .renewalWillRekey }
        return lead.state == .outage && (FindingCode.chainChanges.contains(code) || code == .nodesDisagree)
    }
}

extension FindingCode {
    /// It says that something could not be read, reached or decided.
    package var isBlind: Bool { Finding.blindCodes.contains(self) }

    /// One chain has followed another, with a new key or new issuers.
    package static let chainChanges: Set<FindingCode> = [.keyChanged, .keyNotReused, .intermediateChanged, .caChanged]
}
