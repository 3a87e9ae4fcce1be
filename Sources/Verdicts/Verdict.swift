import FoundationEssentials
import Model

/// What one cohort makes of one chain.
package struct Verdict: Sendable {
    package let cohort: Cohort
    /// The client that decided it.
    package let client: Client
    package let result: ClientResult

    package init(cohort: Cohort, client: Client, result: ClientResult) {
        self.cohort = cohort
        self.client = client
        self.result = result
    }

    package var release: ReleaseInfo { cohort.info }
    package var outcome: Outcome { result.outcome }
    package var isLockout: Bool { outcome == .refused && result.stage == .pins }
    /// Nothing tells what the users would meet. A file that has lost its pins, or would crash the app, has an outcome,
    /// but it is unlikely to be the one that they run.
    package var isOpen: Bool {
        outcome == .unknown || result.reason == .appCrashes || (outcome == .connects && cohort.release.hasLostPins)
    }
}

extension Cohort {
    /// The function behind every command. `chain` is nil for an address that gave none.
    /// `moreRoots` are trusted beside the cohort's own.
    package func verdict(host: Host, chain: Chain?, at time: Date, trusting moreRoots: [Certificate] = []) -> Verdict {
        let roots = release.roots.adding(moreRoots)
        let parts = release.sources.map { clientResult(of: $0, host: host, chain: chain, roots: roots, at: time) }
        let client = release.sources[ClientResult.decisive(among: parts) ?? 0].client
        var result = ClientResult.all(parts)
        if result.outcome == .connects, release.hasLostPins {
            result.detail = "\(release.filesWithoutPins[0]) declares no pin."
        }
        return Verdict(cohort: self, client: client, result: result)
    }

    private func clientResult(of source: PinSource, host: Host, chain: Chain?, roots: Roots, at time: Date)
        -> ClientResult
    {
        if let cause = source.unreadable { return .unknown(.pinsUnreadable, stage: .setUp, cause) }
        if let crash = source.crash { return .refused(.appCrashes, stage: .setUp, crash.message, at: crash.place) }
        guard let chain else {
            var unseen = ClientResult.unknown(.unreachable, stage: .chain, "No chain was seen.")
            unseen.pinned = source.currentPolicies(for: host, at: time).contains { $0.enforcement != .reportOnly }
            return unseen
        }
        let connection = ClientConnection(
            source: source, host: host, chain: chain, time: time, roots: roots,
            androidConfig: release.sources.first { $0.client == .android && $0.unreadable == nil })
        let result = connection.resultWithoutValidation ?? source.client.rules.judge(connection)
        if let cause = source.blindSpot, result.outcome == .connects, source.policies(for: host).isEmpty {
            return .unknown(.pinsUnreadable, stage: .setUp, cause)
        }
        return result
    }
}
