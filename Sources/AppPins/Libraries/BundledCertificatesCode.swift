import Documents
import Model
import PinReading
import SourceScan
import Support
import Verdicts

/// Alamofire's evaluators and policies, and AFNetworking's modes, which take the DER certificates in the app's bundle.
enum BundledCertificatesCode: PinningLibrary {
    static let signs: [String] = [
        "TrustEvaluator", "AFSSLPinningMode", "pinPublicKeys", "pinCertificates", "AFSecurityPolicy",
        "erverTrustManager",
    ]

    static func sources(in reader: CodeReader) throws(InputError) -> [PinSource] {
        let code = reader.code
        let shorthands =
            code.mentions("ServerTrustManager", "serverTrustManager")
            ? reader.live("publicKeys", "pinnedCertificates").filter { code[$0 - 1].is(".") && code[$0 - 2].is(":") }
            : []
        let ofAlamofire =
            reader.live(
                "PublicKeysTrustEvaluator", "PinnedCertificatesTrustEvaluator", "pinPublicKeys", "pinCertificates"
            ).filter { code[$0 + 1].is("(", ".") } + shorthands
        let ofAFNetworking =
            reader.live("AFSSLPinningModePublicKey", "AFSSLPinningModeCertificate")
            + (code.mentions("AFSecurityPolicy")
                ? reader.live("publicKey", "certificate").filter {
                    code[$0 - 3].is("pinningMode", "AFSSLPinningMode") || code[$0 - 2].is("AFSSLPinningMode")
                } : [])
        guard !ofAlamofire.isEmpty || !ofAFNetworking.isEmpty else { return [] }
        let certificates = try reader.tree.bundledCertificates()
        let namesOwn = code.tokens.contains { $0.text.lowercased().contains("pinnedcertificates") }
        return ofAlamofire.map { index in
            source(
                .alamofire, at: index, host: host(ofEvaluatorAt: index, in: reader),
                certificates: takesWholeBundle(at: index, in: code) ? certificates : [], reader: reader)
        }
            + ofAFNetworking.map {
                source(
                    .afNetworking, at: $0, host: "*",
                    certificates: namesOwn
                        ? named(around: $0, in: reader) : certificates.filter { $0.file.hasSuffix(".cer") },
                    reader: reader)
            }
    }

    private static func source(
        _ client: Client, at index: Int, host: String?, certificates: [(file: String, certificate: Certificate)],
        reader: CodeReader
    ) -> PinSource {
        let place = reader.code.place(index)
        let pinsKeys = reader.code[index].text.contains("Key")
        var draft = SourceDraft(file: reader.code.file, client: client)
        guard let host, !certificates.isEmpty else {
            draft.leaveOpen(at: place, "which host is pinned to which certificates")
            draft.nearby = NearbyPins(areCertificates: !pinsKeys)
            return draft.finish()
        }
        draft.add([], hosts: [host], at: place) { policy in
            policy.pins = certificates.map { file, certificate in
                pinsKeys
                    ? DeclaredPin(certificate.pin, level: .any, place: Place(file))
                    : DeclaredPin(certificate: certificate.fingerprint, level: .any, place: Place(file))
            }
        }
        return draft.finish()
    }

    /// The certificates of the one file that the function around `index` names.
    private static func named(around index: Int, in reader: CodeReader) -> [(file: String, certificate: Certificate)] {
        let code = reader.code
        let body = code.functions(around: index).first?.body ?? code.brackets(around: index).last.map(code.inside)
        let found = body.map { reader.tree.certificates(namedIn: code, within: $0) } ?? []
        return Set(found.map(\.certificate)).count == 1 ? [found[0]] : []
    }

    /// Its key in the dictionary. A manager of the app's own may match hosts in any way.
    private static func host(ofEvaluatorAt index: Int, in reader: CodeReader) -> String? {
        let code = reader.code
        guard !code.mentions("forHost"), let open = code.parent[index], code[open].is("["),
            let item = code.arguments(at: open).first(where: { $0.contains(index) }),
            case let sides = code.split(item, at: ":"), sides.count == 2
        else { return nil }
        return reader.evaluator.value(sides[0]).text
    }

    private static func takesWholeBundle(at index: Int, in code: Code) -> Bool {
        let wholeBundle =
            /ServerTrustPolicy\.(publicKeys|certificates)\((in:(Bundle)?\.main)?\)|Bundle\.main\.af\.(publicKeys|certificates)/
        guard code[index + 1].is("(") else { return !code[index + 1].is(".") }
        return code.arguments(at: index + 1).allSatisfy { argument in
            !code[argument.lowerBound].is("certificates", "keys", "publicKeys")
                || code.text(argument.dropFirst(2)).wholeMatch(of: wholeBundle) != nil
        }
    }
}
