import Support

/// What was found near pinning that could not be read: enough to draft the config entry that stands for it, and to
/// notice when that entry has gone stale.
package struct NearbyPins: Codable, Sendable {
    /// What `stands_for` calls the file or the package's entry.
    package var path: String = ""
    package var hosts: [String] = []
    /// The hashes that the code spells out.
    package var literals: [Pin] = []
    /// Set if a map gives each of them to a host.
    package var pinsByHost: [String: [Pin]]?
    /// Set if they belong to several branches or environments, of which only the app's makers know the one that ships.
    package var alternatives: [[Pin]]?
    /// The files of the tree that hold keys or hashes which were not read. Nil outside a tree.
    package var holders: [String]?
    /// The code passes some pin whose value is not known, so its literals are not all of them.
    package var lacksPins: Bool?
    /// The key and the fingerprint of each certificate that it may load.
    package var certificates: [Bundled] = []
    /// The code names those certificates.
    package var namesCertificates: Bool = false
    /// It compares whole certificates, and not keys.
    package var areCertificates: Bool

    package struct Bundled: Codable, Sendable {
        package let key: Pin
        package let fingerprint: Pin

        package init(_ certificate: Certificate) {
            key = certificate.pin
            fingerprint = certificate.fingerprint
        }
    }

    /// It stands in a draft where nothing shows the host.
    package static let openHost: String = "HOST"

    package init(areCertificates: Bool = false) { self.areCertificates = areCertificates }

    /// The items for a release's `pins`, each a line of YAML.
    package var entries: [String] {
        if alternatives != nil { return [entry(hosts: pinsByHost?.keys.sorted() ?? hosts, pins: [])] }
        if let pinsByHost {
            return pinsByHost.sorted { $0.key < $1.key }.map { entry(hosts: [$0.key], pins: $0.value) }
        }
        let pins =
            literals.isEmpty
            ? (namesCertificates ? certificates : []).map { areCertificates ? $0.fingerprint : $0.key }.distinct
            : literals
        return [entry(hosts: hosts, pins: pins)]
    }

    private func entry(hosts: [String], pins: [Pin]) -> String {
        func list(_ texts: [String]) -> String { "[\(texts.map(\.json.compact).joined(separator: ", "))]" }
        let members = pins.grouped(by: \.isSHA1).map { same in
            let hash = same[0].isSHA1 ? "sha1" : "sha256"
            if areCertificates { return "certificate_\(hash): \(list(same.map(\.digest.hex)))" }
            return "\(same[0].isSHA1 ? "client: okhttp, " : "")\(hash): \(list(same.map(\.base64)))"
        }
        return
            "{ hosts: \(list(hosts.isEmpty ? [NearbyPins.openHost] : hosts)), \((members.isEmpty ? ["sha256: [PIN]"] : members).joined(separator: ", ")), stands_for: \(path.json.compact) }"
    }

    /// What was found, where the entry leaves the pins open.
    package var note: String? {
        if let alternatives {
            return "Put in the pins that ship. It has "
                + alternatives.map { $0.map(\.base64).joined(separator: " and ") }.joined(separator: "; or ") + "."
        }
        guard literals.isEmpty, !namesCertificates, pinsByHost == nil, let holders else { return nil }
        return holders.isEmpty
            ? "Its pins are not in the repository. Add the built package to the release's `pins`, or put them in."
            : "It shows no pins itself. The tree has keys or hashes in \(listed(holders, limit: 4))."
    }

    package var fix: String {
        (note.map { $0 + " " } ?? "")
            + "Check these hosts and pins against the app, and add this to the release's `pins`: \(entries.joined(separator: ", ")) If that pins nothing in the shipped app, give the release: ignore: [{ path: \(path.json.compact), reason: ... }]"
    }
}
