import Checks
import Model

extension HistoryEntry {
    /// A renewal was stopped, by the hook or by the admission webhook.
    package var isHold: Bool {
        kind == .hook && code == HookDecision.Action.heldBack.rawValue
            || kind == .admission && code == AdmissionOutcome.Action.denied.rawValue
    }
}
