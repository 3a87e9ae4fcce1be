import Documents
import PKI
import PinCore

/// Pins outside any app's own format: curl's lists, HPKP headers, and a certificate or key as the reference.
enum LooseForms {
    /// Nil if the file has none. Pins with no host stand for every host only in a file that was given `isAlone`.
    static func sources(in file: InputFile, isAlone: Bool) throws(InputError) -> [PinSource]? {
        let text = file.bytes.asText ?? ""
        if text.contains("sha256//") || text.contains("--pinnedpubkey") {
            return [curl(text, file: file.name, isAlone: isAlone)]
        }
        if text.lowercased().contains("pin-sha256=") { return [headers(text, file: file.name, isAlone: isAlone)] }
        guard isAlone, text.contains("-----BEGIN") || file.bytes.starts(with: [0x30]) && file.bytes.asUTF8 == nil else {
            return nil
        }
        let material = try KeyMaterial(file)
        let leaf = material.leafFirst.first.flatMap { $0.traits.contains(.authority) ? nil : $0 }
        var draft = SourceDraft(file: file.name, client: .generic)
        // A chain stands for its leaf: taking its CAs too would pass a new key that the app refuses.
        let pins = (leaf.map { [$0.pin] } ?? material.items.map(\.key.pin)).map(\.base64)
        draft.add(
            pins, hosts: leaf.flatMap { $0.hostNames.isEmpty ? nil : $0.hostNames } ?? ["*"], at: Place(file.name))
        return [draft.finish()]
    }

    private static func curl(_ text: String, file: String, isAlone: Bool) -> PinSource {
        var draft = SourceDraft(file: file, client: .curl)
        let isBareList = text.trimmed.hasPrefix("sha256//")
        let commands =
            isBareList
            ? [(words: [text.trimmed], place: Place(file, line: 1))] : ShellText.commands(in: text, file: file)
        for (words, place) in commands {
            guard
                let list = words.values(of: "--pinnedpubkey").last
                    ?? words.compactMap({ word in word.firstRange(of: "sha256//").map { String(word[$0.lowerBound...]) }
                    }).first
            else { continue }
            let hosts = words.compactMap { $0.removingPrefix("https://")?.prefix { !"/:?".contains($0) } }.map(
                String.init)
            guard list.hasPrefix("sha256//"), !(hosts + [list]).contains(where: { $0.contains("$") }),
                isAlone || !hosts.isEmpty
            else {
                draft.leaveOpen(at: place, "which host or pins this curl command has")
                continue
            }
            draft.add(Client.curlPins(in: list), level: .leaf, hosts: hosts.isEmpty ? ["*"] : hosts, at: place)
        }
        return draft.finish()
    }

    private static func headers(_ text: String, file: String, isAlone: Bool) -> PinSource {
        var draft = SourceDraft(file: file, client: .generic)
        for (index, line) in text.lines.enumerated() where !line.trimmed.hasPrefix("#") {
            let pins = line.matches(of: /(?i)pin-sha256=\\?"([^"\\]*)/).map { String($0.1) }
            guard !pins.isEmpty, line.firstMatch(of: /(?i)max-age=0\b/) == nil else { continue }
            let place = Place(file, line: index + 1)
            guard isAlone else {
                draft.leaveOpen(at: place, "which host sends this header")
                continue
            }
            draft.add(pins, hosts: ["*"], at: place) {
                $0.enforcement = line.lowercased().contains("report-only") ? .reportOnly : .enforced
            }
        }
        return draft.finish()
    }
}
