import Support

/// A package whose compiled code can be searched for keys, though not read, or the inventory of a source tree.
package struct CompiledCode: Codable, Sendable {
    /// What a search found when the release was saved.
    package struct Saved: Codable, Sendable {
        /// The keys that it covered.
        package let keys: [Pin]
        package let hits: [KeyHit]
        /// By entry, the hashes that stood there in base64 or hex, and the keys of certificates.
        package var hashes: [String: [Pin]] = [:]
        /// Those that are no sign of unread pinning: pins that were read, CAs, and the fingerprints of certificates.
        package var held: [String: [Pin]]?
        /// The package had more hashes than are kept.
        package var isPartial: Bool?

        package var inventory: Set<Pin> { Set(hashes.values.joined()).union((held ?? [:]).values.joined()) }

        package init(keys: [Pin], hits: [KeyHit]) {
            self.keys = keys
            self.hits = hits
        }
    }

    /// Its path.
    package let package: String
    /// Tells two builds apart that were saved from one path.
    package var identity: String
    /// Android's number for the build, by which Play Console counts its users.
    package var versionCode: String?
    package var isEncrypted: Bool = false
    package var isTree: Bool?
    /// The entries and folders that `ignore` names.
    package var ignored: [String] = []
    /// The entries that pins in the config stand for.
    package var described: [String] = []
    package var saved: Saved?

    package init(package: String) {
        self.package = package
        identity = package
    }

    /// No search shows which keys its code holds.
    package var isOpaque: Bool { isEncrypted || saved?.isPartial == true }

    package func path(of entry: String) -> String { isTree == true ? package + "/" + entry : "\(package)!\(entry)" }

    package func isIgnored(_ entry: String) -> Bool {
        ignored.contains { entry.liesAt($0) || entry.entryName?.liesAt($0) == true }
    }
}

/// An entry of a package that holds a key, or that could not be searched.
package struct KeyHit: Codable, Hashable, Sendable {
    /// The identity of its package.
    package let code: String
    package let entry: String
    /// Whose key it is.
    package let label: String
    /// The key's pin, and its other hashes.
    package let hashes: [Pin]
    package let failure: String?
    /// The entry holds the certificate itself, or its fingerprint.
    package var isOfCertificate: Bool?

    package init(
        in code: CompiledCode, entry: String, of label: String = "", hashes: [Pin] = [], failure: String? = nil
    ) {
        self.code = code.identity
        self.entry = entry
        self.label = label
        self.hashes = hashes
        self.failure = failure
    }
}

extension String {
    /// What follows the `!` in `app.apk!classes.dex`.
    package var entryName: String? { firstIndex(of: "!").map { String(self[index(after: $0)...]) } }

    /// Whether this path is `other`, or lies under it.
    package func liesAt(_ other: String) -> Bool {
        let plain = other.removingPrefix("./") ?? other
        return !plain.isEmpty && (self + "/").hasPrefix(plain.hasSuffix("/") ? plain : plain + "/")
    }

    /// Whether this path, or this entry of a package, ends with the whole names in `other`.
    package func ends(withPath other: String) -> Bool {
        let plain = other.removingPrefix("./") ?? other
        return self == plain || hasSuffix("/" + plain) || hasSuffix("!" + plain)
    }
}
