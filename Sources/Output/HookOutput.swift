import Checks
import Model
import Support

extension HookDecision: JSONValue {
    package var json: JSON {
        JSON([
            "action": action.rawValue, "name": name, "pin": key, "keyReused": keepsKey, "installTo": folder,
            "forced": isForced, "putBack": putBack,
        ])
    }

    fileprivate var sentence: String {
        let keyNote =
            keepsKey.map { $0 ? "The key was reused." : "The key is new." }
            ?? "There is no earlier key to compare with."
        let outcome =
            switch action {
            case .passed: "passed"
            case .installed: "was installed to \(folder ?? "")"
            case .heldBack: putBack == nil ? "was held back" : "was held back, and the earlier pair is in its place"
            case .notStopped: "is not safe to serve"
            case .failed: "could not be installed to \(folder ?? "")"
            case .rolledBack: "could not be put in service"
            case .unrelated: "was not installed: the one in \(folder ?? "") is of another site or another lineage"
            }
        return "The certificate for \(name) \(outcome)\(isForced ? ", by force" : ""). \(keyNote)"
    }
}

extension Evaluation {
    /// The hook's. A good renewal is one line, since it goes to the ACME client's log.
    package func text(
        after decisions: [HookDecision], notes: [String], _ style: Style, failOn threshold: Severity, isVerbose: Bool
    ) -> String {
        guard isVerbose || decisions.isEmpty || status() != .ok else {
            return "\(style("OK", .green)): \(style((decisions.map(\.sentence) + notes).joined(separator: " ")))\n"
        }
        let remarks = decisions.map { style($0.sentence, .bold) } + notes.map { "    " + style($0) }
        return text(style, failOn: threshold, isVerbose: isVerbose, remarks: remarks)
    }
}
