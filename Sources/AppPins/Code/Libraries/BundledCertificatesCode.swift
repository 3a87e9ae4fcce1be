import Documents
import Model
import Support
import Verdicts

/// Alamofire's evaluators and AFNetworking's modes, which take the DER certificates in the app's bundle.
enum BundledCertificatesCode: PinningLibrary {
    static let signs: [String] = ["TrustEvaluator", "AFSSLPinningMode"]

    static func sources(in reader: CodeReader) throws(InputError) -> [PinSource] {
        let names = [
            "PublicKeysTrustEvaluator", "PinnedCertificatesTrustEvaluator", "AFSSLPinningModePublicKey",
            "AFSSLPinningModeCertificate",
        ]
        let uses = names.flatMap { reader.code.uses[$0, default: []] }.filter {
            reader.code[$0].text.hasPrefix("AF") || reader.code[$0 + 1].is("(")
        }
        let certificates = uses.isEmpty ? [] : try reader.tree.bundledCertificates()
        return uses.map { index in
            let isAlamofire = !reader.code[index].text.hasPrefix("AF")
            let place = reader.code.place(index)
            let client: Client = isAlamofire ? .alamofire : .afNetworking
            let key = reader.code.parent[index].flatMap {
                reader.code.split(reader.code.inside($0), at: ",").first { $0.contains(index) }
            }
            .map { reader.code.split($0, at: ":")[0] }
            let host =
                isAlamofire
                ? key.flatMap { reader.code[index - 1].is(":") ? reader.evaluator.value($0).text : nil } : "*"
            let namesOwn =
                isAlamofire
                ? reader.code.inside(index + 1).contains { reader.code[$0].is("certificates", "keys") }
                : reader.code.tokens.contains { $0.text.lowercased().contains("pinnedcertificates") }
            let own = certificates.filter { isAlamofire || $0.file.hasSuffix(".cer") }
            guard let host, !namesOwn, !own.isEmpty else {
                return reader.open(client, at: place, "which host is pinned to which certificates")
            }
            var draft = SourceDraft(file: reader.code.file, client: client)
            draft.add([], hosts: [host], at: place) { policy in
                policy.pins = own.map { file, certificate in
                    reader.code[index].text.contains("Key")
                        ? DeclaredPin(certificate.pin, level: .any, place: Place(file))
                        : DeclaredPin(certificate: certificate.fingerprint, level: .any, place: Place(file))
                }
            }
            return draft.finish()
        }
    }
}
