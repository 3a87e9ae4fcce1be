/// What a change went from and to: pins, or for a renewal the certificates' last days.
package struct Change: Codable, Sendable {
    package let old: String
    package let new: String

    package init(old: String, new: String) {
        self.old = old
        self.new = new
    }
}

extension JudgedEndpoint {
    /// Updates `memory` with the valid chains that were seen, and returns what changed.
    package func drift(updating memory: inout ChainMemory) -> [Finding] {
        let valid = sightings.filter {
            fleet.path(of: $0.chain, at: time) != nil && $0.chain.leaf.covers(endpoint.host)
        }
        let records = valid.map { ChainRecord(path: $0.path) }
        return memory.see(records).flatMap { old, new in
            changes(from: old, to: new, keyCode: .keyChanged).map { change in
                var finding = change
                finding.addresses = zip(valid, records).filter { $1 == new }.flatMap(\.0.addresses)
                finding.since = time
                return finding
            }
        }
        .merged
    }

    /// A change warns if a release pins that level, even while all still connect.
    func changes(from old: ChainRecord, to new: ChainRecord, keyCode: FindingCode) -> [Finding] {
        let label = endpoint.name.label
        let pins = pinsInUse
        func isPinned(_ keys: String?...) -> Bool { pins.contains { keys.contains($0.pin.base64) } }
        var findings: [Finding] = []
        func add(_ code: FindingCode, warns: Bool, from: String, to: String, _ headline: String, _ detail: String) {
            let fix =
                keyCode == .keyChanged
                ? "If it was meant, accept it with `pinwatch ack ID`." : "If it was not meant, run `pinwatch renewal`."
            var finding = Finding(
                code, severity: warns ? .warning : .info, endpoint: endpoint.name,
                subject: "\(from) \(to) \(new.fingerprint)",
                cause: "\(from) \(to)", headline, detail: detail, fix: "Nothing.")
            if warns { finding.fix = fix.replacing("ID", with: finding.id) }
            finding.change = Change(old: from, new: to)
            findings.append(finding)
        }
        if let before = old.key, let after = new.key, before != after {
            let isPlanned = endpoint.nextKey?.key.pin.base64 == after
            add(
                keyCode, warns: !isPlanned && (isPinned(before, after) || pins.contains { $0.level == .leaf }),
                from: before, to: after,
                "\(label) has a new key\(isPlanned ? ", as planned" : "").", "It was \(before), and is \(after).")
        }
        if let before = old.root, let after = new.root, before.pin != after.pin {
            add(
                .caChanged, warns: endpoint.managedBy == nil, from: before.pin, to: after.pin,
                "\(label) has moved to another CA.",
                "The root was \(before.title), and is \(after.title).")
        } else if let before = old.issuer, let after = new.issuer, before.pin != after.pin {
            add(
                .intermediateChanged, warns: isPinned(before.pin, after.pin), from: before.pin, to: after.pin,
                "\(label) has another intermediate under the same root.",
                "It was \(before.title), and is \(after.title).")
        }
        if old.key == new.key, old.fingerprint != new.fingerprint {
            add(
                .renewed, warns: false, from: old.notAfter, to: new.notAfter,
                "\(label) has a new certificate for the same key.", "It lasts until \(new.notAfter).")
        }
        return findings
    }
}
