import FoundationEssentials

/// What one release makes of one chain.
package struct Verdict: Sendable {
    package let audience: Audience
    /// The client that decided it.
    package let client: Client
    package let judgement: Judgement

    package var outcome: Outcome { judgement.outcome }
    package var isLockout: Bool { outcome == .refused && judgement.stage == .pins }
}

extension Release {
    /// The function behind every command. `chain` is nil for an address that gave none.
    package func verdict(host: Host, chain: Chain?, at time: Date) -> Verdict {
        let parts = sources.map { judge($0, host: host, chain: chain, at: time) }
        let client = sources[Judgement.decisive(among: parts) ?? 0].client
        return Verdict(audience: audience, client: client, judgement: .all(parts))
    }

    private func judge(_ source: PinSource, host: Host, chain: Chain?, at time: Date) -> Judgement {
        if let cause = source.unreadable { return .unknown(.pinsUnreadable, stage: .setUp, cause) }
        if let crash = source.crash { return .refused(.appCrashes, stage: .setUp, crash.message, at: crash.place) }
        guard let chain else {
            var unseen = Judgement.unknown(.unreachable, stage: .chain, "No chain was seen.")
            unseen.pinned = source.currentPolicies(for: host, at: time).contains { $0.enforcement != .reportOnly }
            return unseen
        }
        let attempt = Attempt(
            source: source, host: host, chain: chain, time: time, roots: roots,
            androidConfig: sources.first { $0.client == .android && $0.unreadable == nil })
        let judgement = source.client.rules.judge(attempt)
        if let cause = source.blindSpot, judgement.outcome == .connects, source.policies(for: host).isEmpty {
            return .unknown(.pinsUnreadable, stage: .setUp, cause)
        }
        return judgement
    }
}

extension [Verdict] {
    /// Those whom the pins refuse.
    package var lockedOut: [Audience] { filter(\.isLockout).map(\.audience) }
}
