import Documents
import Model
import PinReading
import SourceScan
import Support
import System
import Verdicts

/// Roots, keys and fingerprints that C and C++ code bakes in, as for Arduino, ESP-IDF, Mbed TLS, BearSSL and wolfSSL.
enum FirmwareCode: PinningLibrary {
    private static let rootCalls: [String] = [
        "setCACert", "setCACert_P", "setTrustAnchors", "setKnownKey", "loadCACert", "mbedtls_ssl_conf_ca_chain",
        "wolfSSL_CTX_load_verify_buffer", "esp_tls_set_global_ca_store",
    ]
    private static let rootFields: [String] = ["cert_pem", "cacert_buf", "cacert_pem_buf"]
    static let signs: [String] =
        rootCalls + rootFields + ["-----BEGIN CERTIFICATE", "setFingerprint", "ingerprint", "verification.certificate"]

    static func sources(in reader: CodeReader) -> [PinSource] {
        guard reader.code.language == .c else { return [] }
        return roots(in: reader) + fingerprints(in: reader)
    }

    private static func roots(in reader: CodeReader) -> [PinSource] {
        let code = reader.code
        let fields =
            reader.live(rootFields).filter { code[$0 + 1].is("=") }
            + reader.live("certificate").filter { code[$0 - 2].is("verification") && code[$0 + 1].is("=") }
        let uses =
            reader.live(rootCalls).filter {
                code[$0 + 1].is("(") && code.function(at: $0) == nil && !code[$0 + 2].is("const", "NULL", "nullptr")
            } + fields
        let named = uses.map { use in
            let given = code[use + 1].is("=") ? code.expression(from: use + 2) : code.inside(use + 1)
            return certificates(given: given, in: reader)
        }
        let literals = code.tokens.indices.filter { code[$0].kind == .string }.map {
            (place: code.place($0), certificates: Certificate.all(inLiteral: code[$0].text))
        }.filter { !$0.certificates.isEmpty }
        guard !uses.isEmpty else {
            // In a tree, a certificate counts where it is used. One in a file of its own is all that is known.
            let isUsedElsewhere = (rootCalls + rootFields).contains {
                !reader.tree.files(mentioning: $0, kind: "code", where: SourceTree.isCode).isEmpty
            }
            let roots = literals.filter {
                $0.certificates.count < Limits.fewestInBundle
                    && ($0.certificates.contains { $0.traits.contains(.authority) }
                        || !code.tokens.contains { $0.text.contains("PRIVATE KEY") })
            }
            guard !isUsedElsewhere, let first = roots.first else { return [] }
            return [
                roots.count == 1 && reader.tree.isOneFile
                    ? source(trusting: first.certificates, at: first.place, in: reader)
                    : reader.open(
                        .generic, at: first.place, "which of these certificates is trusted, and for which hosts")
            ]
        }
        guard named.allSatisfy({ $0.count < Limits.fewestInBundle }) else { return [] }
        guard !named.contains(where: \.isEmpty), Set(named.map(Set.init)).count == 1 else {
            return reader.gap(atFirstOf: uses, "which roots this client trusts, and for which hosts")
        }
        return [source(trusting: named[0], at: code.place(uses[0]), in: reader)]
    }

    /// Those in an argument, or in the `X509List` that it names.
    private static func certificates(given range: Range<Int>, in reader: CodeReader) -> [Certificate] {
        let code = reader.code
        guard let last = (code.split(range, at: ",").first ?? range).last else { return [] }
        if let text = reader.evaluator.value(last..<last + 1).text { return Certificate.all(inLiteral: text) }
        let lists = code.uses[code[last].text, default: []].filter {
            code[$0 - 1].is("X509List") && code[$0 + 1].is("(")
        }
        let appended = code.uses[code[last].text, default: []].filter { code[$0 + 2].is("append") }.map { $0 + 2 }
        let found = (lists + appended).map {
            reader.evaluator.value(code.inside($0 + 1)).text.map(Certificate.all(inLiteral:)) ?? []
        }
        return found.contains(where: \.isEmpty) ? [] : Array(found.joined())
    }

    private static func source(trusting certificates: [Certificate], at place: Place, in reader: CodeReader)
        -> PinSource
    {
        reader.source(trusting: certificates, for: hosts(in: reader), at: place)
    }

    /// A fingerprint takes the place of all validation.
    private static func fingerprints(in reader: CodeReader) -> [PinSource] {
        let code = reader.code
        let uses =
            (reader.calls("setFingerprint")
            + reader.calls("verify", "begin").filter {
                code.inside($0 + 1).contains { code[$0].text.lowercased().contains("fingerprint") }
            })
            .filter { code[$0 - 1].is(".", "->") }
        let digests = uses.map { use in
            code.arguments(at: use + 1).lazy.compactMap { digest(in: $0, reader: reader) }.first
        }
        guard let first = uses.first else { return [] }
        guard Set(digests).count == 1, let digest = digests[0] else {
            return reader.gap(
                atFirstOf: uses, "which fingerprint this client accepts, and for which hosts",
                comparesCertificates: true)
        }
        var draft = SourceDraft(file: code.file, client: .generic)
        for host in hosts(in: reader) {
            draft.add([], level: .leaf, hosts: [host.name], at: code.place(first)) { policy in
                policy.port = host.port
                policy.pins = [DeclaredPin(certificate: Pin(digest: digest), level: .leaf, place: code.place(first))]
                policy.replacesValidation = true
            }
        }
        return [draft.finish()]
    }

    /// From hex text, or from an array of bytes.
    private static func digest(in argument: Range<Int>, reader: CodeReader) -> [UInt8]? {
        let code = reader.code
        let array = argument.last.flatMap { code.constant(code[$0].text) }?.value.filter {
            code[$0].text.lowercased().hasPrefix("0x")
        }
        let bytes =
            reader.evaluator.value(argument).text.flatMap(Fingerprint.bytes)
            ?? array?.compactMap { UInt8(code[$0].text.dropFirst(2), radix: 16) }
        return bytes.flatMap { Fingerprint.lengths.contains($0.count) ? $0 : nil }
    }

    /// Those that the file connects to, if it names them all. Else the client's trust holds for whatever host it is given.
    private static func hosts(in reader: CodeReader) -> [(name: String, port: Int?)] {
        let code = reader.code
        let connects = reader.calls("connect").map { code.arguments(at: $0 + 1) }.filter { $0.count == 2 }
        let hosts = connects.compactMap { arguments in
            let port = Int(code.text(code.constant(code.text(arguments[1]))?.value ?? arguments[1]))
            return reader.evaluator.value(arguments[0]).text.flatMap(Host.init(typed:)).map {
                (name: $0.name, port: port.flatMap { HostPort.validPorts.contains($0) ? $0 : nil })
            }
        }
        let hasURL =
            code.tokens.contains { $0.kind == .string && $0.text.contains("s://") } || code.mentions("setServer")
            || reader.tree.code(mentioning: "connect").contains {
                $0.file != code.file && $0.file.folder == code.file.folder && $0.mentions("connect")
            }
        return hosts.isEmpty || hosts.count < connects.count || hasURL ? [("*", nil)] : hosts.distinct(by: \.name)
    }
}
