import Model

extension Finding {
    package var state: AlertState {
        if severity == .info { return .notice }
        if isHeldBack { return .held }
        return isRefusal && isLive ? .outage : code.descriptor.state
    }

    /// It says that a chain is refused, or would be.
    package var isRefusal: Bool { code == .lockout || code == .invalidChain }

    /// Whether it only tells another side of `lead`, an outage or a hold at the same host.
    package func isPart(of lead: Finding) -> Bool {
        if lead.code == .renewalBlocked, isHeldBack { return code != .renewalBlocked }
        guard host == lead.host, port == lead.port else { return false }
        if lead.code == .renewalBlocked { return code == .renewalWillRekey }
        return lead.state == .outage
            && (FindingCode.chainChanges.contains(code) || code == .nodesDisagree || code == .revoked)
    }
}

extension FindingCode {
    /// One chain has followed another, with a new key or new issuers.
    package static let chainChanges: Set<FindingCode> = [.keyChanged, .keyNotReused, .intermediateChanged, .caChanged]
}
