import Model
import Support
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
        let pins = endpoint.pinsInUse
        var findings: [Finding] = []
        func isPinned(_ keys: String...) -> Bool { pins.contains { keys.contains($0.pin.base64) } }
        func add(_ code: FindingCode, warns isNews: Bool, _ change: Transition, _ fact: (ChainFact.Notice) -> ChainFact)
        {
            let isReturn =
                history?.openChanges.contains { $0.code == code && $0.change?.old == change.new } == true
                || (history?.memory.keys.contains(change.new) == true && isPinned(change.new))
            let isFix = history != nil && code == .keyChanged && !isPinned(change.old) && isPinned(change.new)
            let warns = isNews && !isReturn && !isFix && history?.ownCertificates.contains(new.fingerprint) != true
            var finding = Finding(
                code, severity: warns ? .warning : .info, endpoint: endpoint.name,
                subject: "\(change.old) \(change.new) \(new.fingerprint)", cause: "\(change.old) \(change.new)",
                .chain(fact(!warns ? .quietly : isRenewal ? .byHook : .byProbe)))

            finding.change = change
            findings.append(finding)
        }
        if let before = old.key, let after = new.key, before != after {
            let isPlanned = endpoint.settings.nextKey?.key.pin.base64 == after
            add(
                isRenewal ? .keyNotReused : .keyChanged,
                warns: !isPlanned && (isPinned(before, after) || pins.contains { $0.level == .leaf }),
                Transition(old: before, new: after),
                { .keyChanged(isEarlier: history?.memory.keys.contains(after) == true, isPlanned: isPlanned, $0) })
        }
        if let before = old.root, let after = new.root, before.pin != after.pin {
            add(
                .caChanged, warns: endpoint.settings.managedBy?.hasOwnKey ?? true,
                Transition(old: before.pin, new: after.pin),
                { .rootChanged(from: before.title, to: after.title, $0) })
        } else if let before = old.issuer, let after = new.issuer, before.pin != after.pin {
            add(
                .intermediateChanged, warns: isPinned(before.pin, after.pin),
                Transition(old: before.pin, new: after.pin),
                { .intermediateChanged(from: before.title, to: after.title, $0) })
        }
        if old.key == new.key, old.fingerprint != new.fingerprint {
            add(
                .renewed, warns: false, Transition(old: old.notAfter, new: new.notAfter),
                { _ in .renewed })
        }
        return findings
    }
}
