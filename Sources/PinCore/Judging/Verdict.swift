import FoundationEssentials

/// What one release makes of one chain.
package struct Verdict: Sendable {
    package let audience: ReleaseInfo
    /// The client that decided it.
    package let client: Client
    package let result: ClientResult

    package var outcome: Outcome { result.outcome }
    package var isLockout: Bool { outcome == .refused && result.stage == .pins }
}

extension Release {
    /// The function behind every command. `chain` is nil for an address that gave none.
    package func verdict(host: Host, chain: Chain?, at time: Date) -> Verdict {
        let parts = sources.map { judge($0, host: host, chain: chain, at: time) }
        let client = sources[ClientResult.decisive(among: parts) ?? 0].client
        return Verdict(audience: audience, client: client, result: .all(parts))
    }

    private func judge(_ source: PinSource, host: Host, chain: Chain?, at time: Date) -> ClientResult {
        if let cause = source.unreadable { return .unknown(.pinsUnreadable, stage: .setUp, cause) }
        if let crash = source.crash { return .refused(.appCrashes, stage: .setUp, crash.message, at: crash.place) }
        guard let chain else {
            var unseen = ClientResult.unknown(.unreachable, stage: .chain, "No chain was seen.")
            unseen.pinned = source.currentPolicies(for: host, at: time).contains { $0.enforcement != .reportOnly }
            return unseen
        }
        let connection = ClientConnection(
            source: source, host: host, chain: chain, time: time, roots: roots,
            androidConfig: sources.first { $0.client == .android && $0.unreadable == nil })
        let result = source.client.rules.judge(connection)
        if let cause = source.blindSpot, result.outcome == .connects, source.policies(for: host).isEmpty {
            return .unknown(.pinsUnreadable, stage: .setUp, cause)
        }
        return result
    }
}

extension [Verdict] {
    /// Those whom the pins refuse.
    package var lockedOut: [ReleaseInfo] { filter(\.isLockout).map(\.audience) }
}
