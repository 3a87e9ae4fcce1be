import Model
import Support

extension Client {
    package static let curl: Client = Client(name: "curl", rules: CurlRules())
}

/// `--pinnedpubkey` under OpenSSL: the leaf alone, compared as text.
/// Follows `Curl_pin_peer_pubkey` in `lib/vtls/vtls.c` of curl/curl, and is tested against curl 7.88.
struct CurlRules: ClientRules {
    let title: String = "curl"
    let inlineForm: InlineForm = InlineForm(prefixes: ["sha256": "sha256//"], split: Client.curlPins, fixedLevel: .leaf)

    func read(pin text: String) -> PinReading {
        guard let written = text.removingPrefix("sha256//"), let bytes = Base64.strict(written), bytes.count == 32,
            Pin(digest: bytes).base64 == written
        else { return .useless }
        return .usable(Pin(digest: bytes))
    }

    /// curl has no hosts of its own: these say which hosts the command is run against.
    func read(pattern text: String, includeSubdomains: Bool) -> HostPattern {
        GenericRules().read(pattern: text, includeSubdomains: includeSubdomains)
    }

    func judge(_ connection: ClientConnection) -> ClientResult {
        let validator = Validator(smallestRSA: 2048, fallsBackToCommonName: true)
        return connection.validated(by: validator) { paths in
            let built = builtPath(connection)
            guard paths.contains(where: { $0.certificates == built }) || connection.trusts(connection.chain.leaf) else {
                let reason: Reason = built.contains { $0.hasExpired(at: connection.time) } ? .expired : .untrusted
                let detail = "curl follows the first served signer at each step, and that gives no valid path."
                return .refused(reason, stage: .chain, detail)
            }
            return connection.requireEach(of: connection.enforced, on: [connection.chain.leaf])
        }
    }

    /// OpenSSL takes a trusted signer, else a served one, the first that is in date, and never backtracks.
    private func builtPath(_ connection: ClientConnection) -> [Certificate] {
        var path = [connection.chain.leaf]
        while let top = path.last, !top.isSelfSigned, path.count == 1 || !connection.trusts(top) {
            let signers = connection.chain.signers[top, default: []].filter { !path.contains($0) }
            let trusted = signers.filter(connection.trusts)
            let choices = trusted.isEmpty ? signers.filter(connection.chain.served.contains) : trusted
            guard let next = choices.first(where: { $0.isCurrent(at: connection.time) }) ?? choices.first else { break }
            path.append(next)
        }
        return path
    }
}

extension Client {
    /// curl before 8.18 splits its list only at `;sha256//`, so a stray space or `;` spoils the pin before it.
    package static func curlPins(in list: String) -> [String] {
        let parts = list.split(separator: ";sha256//", omittingEmptySubsequences: false)
        return list.hasPrefix("sha256//") ? [String(parts[0])] + parts.dropFirst().map { "sha256//" + $0 } : [list]
    }
}
