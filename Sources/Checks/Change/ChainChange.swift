import Model
import Verdicts

/// One chain that follows another. A change warns if a release pins that level, even while all still connect.
struct ChainChange {
    let old: ChainRecord
    let new: ChainRecord
    /// The hook saw it, and not a probe.
    let isRenewal: Bool
    /// What came before `old`, if that is known.
    var history: EndpointHistory?

    func findings(at endpoint: JudgedEndpoint) -> [Finding] {
        let label = endpoint.name.label
        let pins = endpoint.pinsInUse
        var findings: [Finding] = []
        func isPinned(_ keys: String...) -> Bool { pins.contains { keys.contains($0.pin.base64) } }
        func add(_ code: FindingCode, warns isNews: Bool, _ change: Change, _ headline: String, detail: String) {
            let isReturn =
                history?.openChanges.contains { $0.code == code && $0.change?.old == change.new } == true
                || (history?.memory.keys.contains(change.new) == true && isPinned(change.new))
            let isMend = history != nil && code == .keyChanged && !isPinned(change.old) && isPinned(change.new)
            let warns = isNews && !isReturn && !isMend
            var finding = Finding(
                code, severity: warns ? .warning : .info, endpoint: endpoint.name,
                subject: "\(change.old) \(change.new) \(new.fingerprint)", cause: "\(change.old) \(change.new)",
                headline,
                detail: detail, fix: "Nothing.")
            if warns {
                finding.fix =
                    isRenewal
                    ? "If it was not meant, run `pinwatch renewal`."
                    : "If it was meant, accept it with `pinwatch ack \(finding.id)`."
            }
            finding.change = change
            findings.append(finding)
        }
        if let before = old.key, let after = new.key, before != after {
            let isPlanned = endpoint.settings.nextKey?.key.pin.base64 == after
            add(
                isRenewal ? .keyNotReused : .keyChanged,
                warns: !isPlanned && (isPinned(before, after) || pins.contains { $0.level == .leaf }),
                Change(old: before, new: after),
                "\(label) \(history?.memory.keys.contains(after) == true ? "is back on an earlier" : "has a new") key\(isPlanned ? ", as planned" : "").",
                detail: "It was \(before), and is \(after).")
        }
        if let before = old.root, let after = new.root, before.pin != after.pin {
            add(
                .caChanged, warns: endpoint.settings.managedBy == nil, Change(old: before.pin, new: after.pin),
                "\(label) has moved to another CA.", detail: "The root was \(before.title), and is \(after.title).")
        } else if let before = old.issuer, let after = new.issuer, before.pin != after.pin {
            add(
                .intermediateChanged, warns: isPinned(before.pin, after.pin), Change(old: before.pin, new: after.pin),
                "\(label) has another intermediate under the same root.",
                detail: "It was \(before.title), and is \(after.title).")
        }
        if old.key == new.key, old.fingerprint != new.fingerprint {
            add(
                .renewed, warns: false, Change(old: old.notAfter, new: new.notAfter),
                "\(label) has a new certificate for the same key.", detail: "It lasts until \(new.notAfter).")
        }
        return findings
    }
}
