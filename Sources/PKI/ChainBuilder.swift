import COpenSSL
import Model
import Support

/// Turns served certificates into every path that some client could take.
///
/// OpenSSL's verifier returns one path, and clients differ in which they take. So the paths are enumerated here,
/// and OpenSSL checks each. Issuers and their signatures are remembered, since many leaves share a few.
/// It is not thread-safe.
package final class ChainBuilder {
    private struct Link: Hashable {
        let child: Certificate
        let signer: Certificate
    }

    private static let mostSteps: Int = 512
    private static let longestPath: Int = 10
    private static let mostRemembered: Int = 4096

    private var system: SystemStore?
    private let anchors: Set<Certificate>
    private let anchorsByName: [UInt: [ParsedCertificate]]
    private var issuers: [Pin: ParsedCertificate] = [:]
    private var signatures: [Link: Bool] = [:]

    /// `anchors` are all certificates that any release trusts besides those of `system`.
    package init(anchors: Set<Certificate>, system: SystemStore?) {
        self.system = system
        self.anchors = anchors
        let parsed = anchors.sorted { $0.fingerprint.base64 < $1.fingerprint.base64 }
            .compactMap { ParsedCertificate(der: $0.der[...]) }
        anchorsByName = Dictionary(grouping: parsed, by: \.subjectHash)
    }

    /// `encodings` are DER certificates, leaf first.
    package func chain(from encodings: [[UInt8]]) throws(Failure) -> Chain {
        try chain(of: encodings.map { RawCertificate(der: $0) })
    }

    package func chain(of certificates: [RawCertificate]) throws(Failure) -> Chain {
        guard certificates.count <= Limits.chainCertificates else {
            throw .system(
                "the chain has \(certificates.count) certificates, over the limit of \(Limits.chainCertificates)")
        }
        if issuers.count + signatures.count > ChainBuilder.mostRemembered {
            issuers = [:]
            signatures = [:]
        }
        var served: [ParsedCertificate] = []
        for raw in certificates where !served.contains(where: { $0.value.fingerprint == raw.fingerprint }) {
            guard let certificate = issuers[raw.fingerprint] ?? ParsedCertificate(raw) else {
                throw .system("certificate \(served.count + 1) of the chain is malformed")
            }
            if !served.isEmpty { issuers[raw.fingerprint] = certificate }
            served.append(certificate)
        }
        guard !served.isEmpty else { throw .system("no certificate was sent") }
        let chain = search(served)
        return chain.paths.isEmpty && system?.parseEverything() == true ? search(served) : chain
    }

    private func search(_ served: [ParsedCertificate]) -> Chain {
        var signers: [Certificate: [ParsedCertificate]] = [:]
        var systemRoots: Set<Certificate> = []
        var waiting = [served[0]]
        while let child = waiting.popLast() {
            guard signers[child.value] == nil else { continue }
            let stored = system?.issuers(of: child) ?? []
            systemRoots.formUnion(stored.map(\.value))
            let candidates = (served + anchorsByName[child.issuerHash, default: []] + stored).distinct(by: \.value)
            let found =
                child.value.isSelfSigned && !served.contains { $0.value == child.value }
                ? []
                : candidates.filter {
                    $0.value != child.value && isSigned(child, by: $0, remember: child.value != served[0].value)
                }
            signers[child.value] = found
            waiting += found
        }
        var paths: [Path] = []
        var steps = 0
        func climb(_ path: [ParsedCertificate]) {
            let top = path[path.count - 1].value
            steps += 1
            guard steps <= ChainBuilder.mostSteps else { return }
            if anchors.contains(top) || systemRoots.contains(top) {
                paths.append(Path(path.map(\.value), defect: defect(of: path)))
            }
            guard path.count < ChainBuilder.longestPath else { return }
            for signer in signers[top, default: []] where !path.contains(where: { $0.value == signer.value }) {
                climb(path + [signer])
            }
        }
        climb([served[0]])
        let reached = systemRoots.filter { signers[$0] != nil }
        return Chain(
            served: served.map(\.value), signers: signers.mapValues { $0.map(\.value) },
            systemRoots: reached, paths: paths,
            isExhaustive: steps <= ChainBuilder.mostSteps,
            hasMozillaRoot: reached.contains { system?.isMozillas($0) == true })
    }

    private func isSigned(_ child: ParsedCertificate, by signer: ParsedCertificate, remember: Bool) -> Bool {
        let link = Link(child: child.value, signer: signer.value)
        let result = signatures[link] ?? child.isSigned(by: signer)
        if remember { signatures[link] = result }
        return result
    }

    /// OpenSSL's checks of one path for a TLS server: CA flags, lengths, usages, name constraints and critical
    /// extensions. Its step for signatures and dates is left out: each signature was checked to find the path,
    /// and dates are judged with each verdict.
    private func defect(of path: [ParsedCertificate]) -> String? {
        let context = X509_STORE_CTX_new()
        let between = pw_certificates_new()
        let trusted = pw_certificates_new()
        defer {
            X509_STORE_CTX_free(context)
            pw_certificates_free(between)
            pw_certificates_free(trusted)
            ERR_clear_error()
            withExtendedLifetime(path) {}
        }
        for certificate in path.dropFirst().dropLast() { pw_certificates_push(between, certificate.handle.pointer) }
        pw_certificates_push(trusted, path[path.count - 1].handle.pointer)
        guard X509_STORE_CTX_init(context, nil, path[0].handle.pointer, between) == 1 else { return "out of memory" }
        X509_STORE_CTX_set0_trusted_stack(context, trusted)
        X509_STORE_CTX_set_purpose(context, X509_PURPOSE_SSL_SERVER)
        X509_STORE_CTX_set_flags(context, UInt(X509_V_FLAG_PARTIAL_CHAIN | X509_V_FLAG_NO_CHECK_TIME))
        X509_STORE_CTX_set_verify(context) { _ in 1 }
        if X509_verify_cert(context) == 1 { return nil }
        return String(cString: X509_verify_cert_error_string(Int(X509_STORE_CTX_get_error(context))))
    }
}
