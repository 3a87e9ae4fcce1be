import Model
import Support

extension HookDecision: JSONValue {
    package var json: JSON {
        JSON([
            "action": action.rawValue, "name": name, "pin": key, "keyReused": keepsKey, "installTo": folder,
            "forced": isForced, "putBack": putBack,
        ])
    }

    package func line(_ style: Style) -> String {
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
        return style("The certificate for \(name) \(outcome)\(isForced ? ", by force" : ""). \(keyNote)", .bold)
    }
}
