import Model
import Support

extension Client {
    package static let okHttp: Client = Client(name: "okhttp", rules: OkHttpRules(isLegacy: false))
    package static let okHttpLegacy: Client = Client(name: "okhttp-legacy", rules: OkHttpRules(isLegacy: true))
}

/// `CertificatePinner`: the pins of all matching patterns are pooled, and tried on one rebuilt path.
/// Follows `CertificatePinner` and `BasicCertificateChainCleaner` in square/okhttp 3.13.1, 4.3 and 5.4.
struct OkHttpRules: ClientRules {
    /// Before 4.3, which reads patterns differently.
    let isLegacy: Bool
    let title: String = "OkHttp"
    let inlineForm: InlineForm = InlineForm(prefixes: ["sha256": "sha256/", "sha1": "sha1/"], ignoresEmptyList: true)
    var throwsOnBadPattern: Bool { !isLegacy }

    private static let mostSigners: Int = 9

    func read(pin text: String) -> PinReading {
        for (prefix, length) in [("sha256/", 32), ("sha1/", 20)] {
            guard let rest = text.removingPrefix(prefix) else { continue }
            guard let bytes = Base64.tolerant(rest) else { return .fatal }
            return bytes.count == length ? .usable(Pin(digest: bytes)) : .useless
        }
        return .fatal
    }

    func read(pattern text: String, includeSubdomains: Bool) -> HostPattern {
        let name = text.lowercased()
        guard isLegacy else { return HostPattern(wildcard: name, includeSubdomains: includeSubdomains) }
        if name.hasPrefix("**.") || name.contains("://") { return HostPattern(name: name, reach: .exact) }
        let host = name.prefix { $0 != ":" && $0 != "/" }
        return HostPattern(wildcard: String(host), includeSubdomains: includeSubdomains)
    }

    func judge(_ connection: ClientConnection) -> ClientResult {
        if connection.androidConfig != nil || connection.device?.limits.platform == .android {
            return AndroidRules.onPlatformPath(of: connection, config: connection.androidConfig) { path, _ in
                connection.requireAny(of: connection.enforced, on: path)
            }
        }
        return connection.validated(by: Validator(checksAnchorDates: false)) { paths in
            if let taken = pathTakenAsServed(connection),
                !paths.contains(where: {
                    $0.certificates.starts(with: taken)
                        && $0.certificates.dropFirst(taken.count).allSatisfy(connection.trusts)
                })
            {
                let reason: Reason = taken.contains { $0.hasExpired(at: connection.time) } ? .expired : .untrusted
                return .refused(
                    reason, stage: .chain,
                    "The JVM validates a chain that is in order as it stands, and this one fails.")
            }
            guard !connection.enforced.isEmpty else { return .notPinned }
            guard let path = cleanedPath(connection) else {
                let detail = "OkHttp follows the first served signer at each step, and that leads to no trusted root."
                return .refused(.untrusted, stage: .pins, detail, at: connection.enforced.first?.place)
            }
            return connection.requireAny(of: connection.enforced, on: path)
        }
    }

    /// The served certificates below the anchor, if they are in order up to one. The JVM then tries no other path.
    private func pathTakenAsServed(_ connection: ClientConnection) -> [Certificate]? {
        let served = connection.chain.served
        let anchors = connection.chain.signers.keys.filter(connection.trusts)
        if connection.trusts(served[0]) { return nil }
        for position in served.indices.dropFirst() {
            let next = served[position]
            guard next.names.subject == served[position - 1].names.issuer else { return nil }
            if anchors.contains(where: { $0.pin == next.pin && $0.names.subject == next.names.subject }) {
                return Array(served[..<position])
            }
        }
        return anchors.contains { $0.names.subject == served[served.count - 1].names.issuer } ? served : nil
    }

    /// The JVM's rebuilt path. It never backtracks and never looks at dates.
    private func cleanedPath(_ connection: ClientConnection) -> [Certificate]? {
        var path = [connection.chain.leaf]
        var unused = Array(connection.chain.served.dropFirst())
        var reachedTrust = false
        for _ in 0..<OkHttpRules.mostSigners {
            let top = path[path.count - 1]
            if top.isSelfSigned, connection.trusts(top) { return path }
            let signers = connection.chain.signers[top, default: []]
            if let trusted = signers.first(where: connection.trusts) {
                path.append(trusted)
                if trusted.isSelfSigned { return path }
                reachedTrust = true
            } else if let next = unused.firstIndex(where: signers.contains) {
                path.append(unused.remove(at: next))
            } else {
                return reachedTrust ? path : nil
            }
        }
        return nil
    }
}
