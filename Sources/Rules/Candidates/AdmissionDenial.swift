import FoundationEssentials
import Model
import Verdicts

extension Evaluation {
    /// Why the admission webhook denies what this has decided on. Nil if it admits it.
    ///
    /// A fault counts only at a host that is known to be pinned. A verdict that is unknown counts only if the key or
    /// the root is known to change: with nothing to compare with, a denial would leave the host with no certificate at
    /// all.
    package func reasonsToDeny(isPinned: Bool, isChange: Bool) -> [Finding]? {
        guard let decision, !decision.isSafe else { return nil }
        if case .hold(let faults) = decision, isPinned { return faults }
        let unknowns = findings.filter { $0.gap?.kind == .unknownVerdict }
        // Whether a request comes back under a pinned CA shows when its Secret is written.
        let isOpen = purpose == .key ? unknowns.contains { $0.code != .pathDependent } : isUndecided
        return isChange && isOpen ? unknowns : nil
    }
}

extension Chain {
    package func keepsKeyAndRoot(of old: Chain, in fleet: Fleet, at time: Date) -> Bool {
        Replacement(Candidate(self, for: [], replacing: old), fleet: fleet, at: time)?.keepsKeyAndRoot == true
    }
}
