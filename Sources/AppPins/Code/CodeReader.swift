import Documents
import PinCore

/// Finds every way of pinning that one file of code uses.
struct CodeReader {
    /// A file with none of these is not read as code.
    static let signs: [String] =
        [
            "CertificatePinner", "kTSKPinnedDomains", "TrustEvaluator", "AFSSLPinningMode", "slPinning", "ssl-pinning",
            "allowedSHAFingerprints",
        ] + unmodelled
    /// Cordova and Capacitor plug-ins, whose effect depends on what the app does with their answer.
    private static let unmodelled: [String] = ["setServerTrustMode", "sslCertificateChecker", "SSLCertificateChecker"]

    private let code: Code
    private let tree: SourceTree
    private var evaluator: Evaluator { Evaluator(code: code, tree: tree) }

    init(_ file: InputFile, tree: SourceTree) throws(InputError) { (code, self.tree) = (try Code(file), tree) }

    func sources() throws(InputError) -> [PinSource] {
        let plugIns = CodeReader.unmodelled.compactMap { code.uses[$0]?.first }.map {
            open(.generic, at: code.place($0), "what this plug-in pins")
        }
        return plugIns + PinnerReader(code: code, tree: tree).sources() + trustKit() + reactNative() + flutter()
            + (try bundled())
    }

    /// What follows `name:`, wherever the file has that.
    private func arguments(_ name: String) -> [Node] {
        code.uses[name, default: []].filter { code[$0 + 1].is(":") }.map {
            evaluator.value(code.expression(from: $0 + 2))
        }
    }

    private func open(_ client: Client, at place: Place, _ what: String) -> PinSource {
        var draft = SourceDraft(file: code.file, client: client)
        draft.leaveOpen(at: place, what)
        return draft.finish()
    }

    /// The dictionary is put in its Info.plist form, with what is unknown written as a build variable.
    private func trustKit() -> [PinSource] {
        func plist(_ node: Node, key: String = "") -> Node {
            if case .opaque = node.value {
                let variable = Node(.text("$(run time)"), at: node.place)
                return key == "TSKPublicKeyHashes" ? Node(.list([variable]), at: node.place) : variable
            }
            if let items = node.list { return Node(.list(items.map { plist($0) }), at: node.place) }
            let entries = node.entries?.map { entry in
                let name =
                    entry.key.hasPrefix("kTSKExclude")
                    ? TrustKitPins.exclusionKey
                    : entry.key.hasPrefix("kTSK") ? String(entry.key.dropFirst()) : entry.key
                let isSettled = key != "domains" || entry.value.entries != nil
                return Node.Entry(
                    key: isSettled ? name : "$(settings of \(name))", place: entry.place,
                    value: plist(entry.value, key: name))
            }
            return entries.map { Node(.map($0), at: node.place) } ?? node
        }
        return code.uses["kTSKPinnedDomains", default: []].map { index in
            let (place, domains) = (code.place(index), evaluator.value(code.expression(from: index + 2)))
            guard code[index + 1].is(":"), domains.entries != nil else {
                return open(.trustkit, at: place, "which domains TrustKit gets: they are put together at run time")
            }
            return TrustKitPins.source(
                in: Node(
                    .map([Node.Entry(key: "TSKPinnedDomains", place: place, value: plist(domains, key: "domains"))]),
                    at: place))
        }
    }

    /// react-native-ssl-public-key-pinning, an Expo plug-in's `domains`, and react-native-ssl-pinning.
    private func reactNative() -> [PinSource] {
        let calls = code.uses["initializeSslPinning", default: []].filter { code[$0 + 1].is("(") }.map {
            evaluator.value(code.inside($0 + 1))
        }
        let isExpo = code.tokens.contains { $0.text.lowercased().replacing("-", with: "").contains("sslpinning") }
        let perRequest = code.uses["sslPinning", default: []].filter { code[$0 + 1].is(":") }.map {
            open(.generic, at: code.place($0), "which host this request pins, and to what")
        }
        return perRequest
            + (calls + (isExpo ? arguments("domains") : [])).map { table in
                var draft = SourceDraft(file: code.file, client: .generic)
                if table.entries == nil { draft.leaveOpen(at: table.place, "which hosts are pinned") }
                for entry in table.entries ?? [] {
                    let flag = entry.value["includeSubdomains"]
                    guard let pins = Evaluator.strings(entry.value["publicKeyHashes"] ?? entry.value),
                        !entry.key.holdsBuildVariable, flag?.isOpaque != true
                    else {
                        draft.leaveOpen(at: entry.place, "which pins \(entry.key.quoted) gets")
                        continue
                    }
                    draft.add(
                        pins.compactMap(\.text), hosts: [(flag?.isTrue == true ? "**." : "") + entry.key],
                        at: entry.place
                    ) { policy in
                        policy.expires = entry.value["expirationDate"]?.text.flatMap(Day.init(leading:))
                    }
                }
                return draft.finish()
            }
    }

    /// The Flutter plug-ins compare the SHA-256 of the whole leaf, written in hex.
    private func flutter() -> [PinSource] {
        let hosts = (arguments("serverURL") + arguments("baseUrl")).map {
            $0.text?.firstMatch(of: /:\/\/([^\/:?]+)/).map { String($0.1) }
        }
        return arguments("allowedSHAFingerprints").map { list in
            let digests = Evaluator.strings(list)?.map {
                [UInt8](hex: ($0.text ?? "").filter(\.isHexDigit)) ?? []
            }
            guard let digests, digests.allSatisfy({ $0.count == 32 }), hosts.count == 1, let host = hosts[0] else {
                return open(.generic, at: list.place, "which host is pinned to which certificate's fingerprint")
            }
            var draft = SourceDraft(file: code.file, client: .generic)
            draft.add([], level: .leaf, hosts: [host], at: list.place) {
                $0.pins = digests.map { DeclaredPin(certificate: Pin(digest: $0), level: .leaf, place: list.place) }
            }
            return draft.finish()
        }
    }

    /// Alamofire's evaluators and AFNetworking's modes, which take the DER certificates in the app's bundle.
    private func bundled() throws(InputError) -> [PinSource] {
        let names = [
            "PublicKeysTrustEvaluator", "PinnedCertificatesTrustEvaluator", "AFSSLPinningModePublicKey",
            "AFSSLPinningModeCertificate",
        ]
        let uses = names.flatMap { code.uses[$0, default: []] }.filter {
            code[$0].text.hasPrefix("AF") || code[$0 + 1].is("(")
        }
        let certificates = uses.isEmpty ? [] : try tree.bundledCertificates()
        return uses.map { index in
            let (isAlamofire, place) = (!code[index].text.hasPrefix("AF"), code.place(index))
            let client: Client = isAlamofire ? .alamofire : .afnetworking
            let key = code.parent[index].flatMap { code.split(code.inside($0), at: ",").first { $0.contains(index) } }
                .map { code.split($0, at: ":")[0] }
            let host = isAlamofire ? key.flatMap { code[index - 1].is(":") ? evaluator.value($0).text : nil } : "*"
            let namesOwn =
                isAlamofire
                ? code.inside(index + 1).contains { code[$0].is("certificates", "keys") }
                : code.tokens.contains { $0.text.lowercased().contains("pinnedcertificates") }
            let own = certificates.filter { isAlamofire || $0.file.hasSuffix(".cer") }
            guard let host, !namesOwn, !own.isEmpty else {
                return open(client, at: place, "which host is pinned to which certificates")
            }
            var draft = SourceDraft(file: code.file, client: client)
            draft.add([], hosts: [host], at: place) { policy in
                policy.pins = own.map { file, certificate in
                    code[index].text.contains("Key")
                        ? DeclaredPin(certificate.pin, level: .any, place: Place(file))
                        : DeclaredPin(certificate: certificate.fingerprint, level: .any, place: Place(file))
                }
            }
            return draft.finish()
        }
    }
}

extension Node {
    fileprivate var isOpaque: Bool { if case .opaque = value { true } else { false } }
}
