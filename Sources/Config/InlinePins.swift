import Documents
import Model
import PinReading
import Support
import System
import Verdicts

/// Pins written in the config. Entries that name one client are one source, read by that client's rules.
enum InlinePins {
    static func read(_ entries: [Node], folder: String) throws(InputError) -> (
        sources: [PinSource], describedPins: [DescribedPins]
    ) {
        var drafts: [SourceDraft] = []
        var describedPins: [DescribedPins] = []
        for entry in entries {
            let fields = try Fields(
                entry, of: "a set of pins",
                keys: [
                    "hosts", "sha256", "sha1", "level", "client", "include_subdomains", "expires", "key_types",
                    "certificate_sha256", "certificate_sha1", "validates", "stands_for",
                ])
            let client = try fields["client"]?.choice("client", among: Client.all, named: \.name) ?? .generic
            if !drafts.contains(where: { $0.client == client }) {
                drafts.append(SourceDraft(file: entry.place.file, client: client))
            }
            for index in drafts.indices where drafts[index].client == client {
                let earlier = drafts[index].policies.count
                try add(fields, to: &drafts[index])
                let hosts = drafts[index].policies.dropFirst(earlier).map(\.pattern)
                let paths = try fields.texts("stands_for")
                let pins = drafts[index].policies.last?.pins.map(\.pin) ?? []
                // An entry with no usable pin, such as a draft that was not filled in, describes nothing.
                describedPins += (pins.isEmpty ? [] : paths).map {
                    DescribedPins(
                        path: $0, fromConfig: folder.joining($0), hosts: hosts, pins: pins, isShared: paths.count > 1,
                        place: entry.place)
                }
            }
        }
        return (drafts.map { $0.finish() }, describedPins)
    }

    private static func add(_ fields: Fields, to draft: inout SourceDraft) throws(InputError) {
        let form = draft.client.rules.inlineForm
        let level = try level(fields, client: draft.client)
        let written = try texts(fields, client: draft.client)
        let certificates = try fingerprints(fields, level: level)
        let pins = written.compactMap { draft.pin($0.text, level: level, at: $0.place, host: nil) } + certificates
        let validates = try fields.flag("validates") ?? true
        let includeSubdomains = try fields.flag("include_subdomains") ?? false
        let expires = try fields.day("expires")
        if let node = fields["expires"], draft.client.rules.expiryLag == nil {
            throw node.error("pins never expire in \(draft.client.title)")
        }
        if form.throwsWithoutTwoPins, pins.count == written.count, Set(pins.map(\.pin)).count < 2 {
            draft.reject(at: fields.node.place, "it needs two distinct pins", fix: "Add the pin of a backup key.")
        }
        let keyTypes = try fields.items("key_types").map { item throws(InputError) in
            try item.value("key_types", "a type such as RSA 2048, EC P-256 or Ed25519", keyType)
        }
        let hosts = fields.items("hosts")
        guard !hosts.isEmpty else {
            throw fields.node.error("a set of pins needs `hosts`; \"*\" stands for every host")
        }
        for host in hosts {
            guard host.text != NearbyPins.openHost else {
                throw host.error("put the pinned host in place of \(NearbyPins.openHost)")
            }
            let pattern = draft.pattern(
                try host.scalar("hosts").punycoded, includeSubdomains: includeSubdomains, at: host.place)
            var policy = Policy(pattern: pattern, place: fields.node.place)
            policy.pins = pins
            policy.expires = expires
            policy.replacesValidation = validates ? nil : true
            policy.keyTypes = keyTypes.isEmpty ? nil : keyTypes
            if !written.isEmpty || !certificates.isEmpty || !form.ignoresEmptyList {
                policy.lists = [level]
            }
            if form.throwsOnRepeatedHost, draft.policies.contains(where: { $0.pattern.name == pattern.name }) {
                draft.reject(at: host.place, "\(pattern.name) is listed twice")
            }
            draft.add(policy)
        }
    }

    private static func fingerprints(_ fields: Fields, level: DeclaredPin.Level) throws(InputError) -> [DeclaredPin] {
        var pins: [DeclaredPin] = []
        for (key, length) in zip(["certificate_sha1", "certificate_sha256"], Fingerprint.lengths) {
            for item in fields.items(key) {
                let digest = try item.value(key, "\(2 * length) hex digits") { text in
                    Fingerprint.bytes(String(text.split(separator: "=").last ?? "")).flatMap {
                        $0.count == length ? $0 : nil
                    }
                }
                pins.append(DeclaredPin(certificate: Pin(digest: digest), level: level, place: item.place))
            }
        }
        return pins
    }

    private static func keyType(_ text: String) -> String? {
        if let bits = text.wholeMatch(of: compiledOnce(/(?i)rsa[- ]?(\d+)/))?.1 { return "RSA \(bits)" }
        if let size = text.wholeMatch(of: compiledOnce(/(?i)(?:ec(?:dsa)?[- ]?)?p-?(256|384|521)/))?.1 {
            return "EC P-\(size)"
        }
        return text.lowercased() == "ed25519" ? "Ed25519" : nil
    }

    private static func level(_ fields: Fields, client: Client) throws(InputError) -> DeclaredPin.Level {
        let level: DeclaredPin.Level? = try fields.choice("level")
        if client.rules.inlineForm.needsLevel, level ?? .any == .any {
            throw fields.node.error("the pins of \(client.title) need `level: leaf` or `level: ca`")
        }
        return client.rules.inlineForm.fixedLevel ?? level ?? .any
    }

    /// The pins as the client would be given them. A bare pin gets the client's prefix.
    private static func texts(_ fields: Fields, client: Client) throws(InputError) -> [(text: String, place: Place)] {
        let form = client.rules.inlineForm
        if let node = fields["sha1"], form.prefixes["sha1"] == nil { throw node.error("only OkHttp takes `sha1` pins") }
        if ["sha1", "certificate_sha256", "certificate_sha1"].allSatisfy({ fields[$0] == nil }) {
            _ = try fields.required("sha256")
        }
        var texts: [(text: String, place: Place)] = []
        for key in ["sha256", "sha1"] {
            for item in fields.items(key) {
                let text = try item.scalar(key)
                let isBare = !text.hasPrefix("sha256/") && !text.hasPrefix("sha1/")
                texts += form.split((isBare ? form.prefixes[key, default: ""] : "") + text).map { ($0, item.place) }
            }
        }
        return texts
    }
}
