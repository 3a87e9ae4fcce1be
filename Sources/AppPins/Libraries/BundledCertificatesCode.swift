import Documents
import Model
import PinReading
import SourceScan
import Support
import System
import Verdicts

/// Alamofire's evaluators and policies, and AFNetworking's modes, which take the DER certificates in the app's bundle.
enum BundledCertificatesCode: PinningLibrary {
    static let signs: [String] = [
        "TrustEvaluator", "AFSSLPinningMode", "pinPublicKeys", "pinCertificates", "AFSecurityPolicy",
        "erverTrustManager",
    ]

    private static let evaluator: String = "PinnedCertificatesTrustEvaluator"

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
            + reader.live(
                code.uses.keys.filter { name in
                    name != evaluator && name.hasSuffix(evaluator)
                        && reader.tree.code(mentioning: name).contains { copy(in: $0) == name }
                }
            ).filter { code[$0 + 1].is("(", ".") }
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
                .alamofire, at: index, hosts: hosts(ofValueAt: index, in: reader),
                certificates: takesWholeBundle(at: index, in: code) ? certificates : listed(at: index, in: reader),
                reader: reader)
        }
            + ofAFNetworking.map {
                source(
                    .afNetworking, at: $0, hosts: ["*"],
                    certificates: namesOwn
                        ? named(around: $0, in: reader) : certificates.filter { $0.file.hasSuffix(".cer") },
                    reader: reader)
            }
    }

    private static func source(
        _ client: Client, at index: Int, hosts: [String]?, certificates: [(file: String, certificate: Certificate)],
        reader: CodeReader
    ) -> PinSource {
        let place = reader.code.place(index)
        let pinsKeys = reader.code[index].text.contains("Key")
        var draft = SourceDraft(file: reader.code.file, client: client)
        guard let hosts, !hosts.isEmpty, !certificates.isEmpty else {
            draft.leaveOpen(at: place, "which host is pinned to which certificates")
            draft.nearby = NearbyPins(areCertificates: !pinsKeys)
            return draft.finish()
        }
        let code = reader.code
        let areAnchors =
            code[index + 1].is("(")
            && code.arguments(at: index + 1).contains { code.text($0) == "acceptSelfSignedCertificates:true" }
        draft.add([], hosts: hosts, at: place) { policy in
            if areAnchors { policy.anchors = Anchors(certificates.map(\.certificate), at: place) }
            policy.pins = certificates.map { file, certificate in
                pinsKeys
                    ? DeclaredPin(certificate.pin, level: .any, place: Place(file))
                    : DeclaredPin(certificate: certificate.fingerprint, level: .any, place: Place(file))
            }
        }
        return draft.finish().under(reader.evaluator.openConditions(around: index))
    }

    /// The certificates of the one file that the function around `index` names.
    private static func named(around index: Int, in reader: CodeReader) -> [(file: String, certificate: Certificate)] {
        let code = reader.code
        let body = code.functions(around: index).first?.body ?? code.brackets(around: index).last.map(code.inside)
        let found = body.map { reader.tree.certificates(namedIn: code, within: $0) } ?? []
        return Set(found.map(\.certificate)).count == 1 ? [found[0]] : []
    }

    /// The certificates of an evaluator's list, if its function names just as many and makes no other evaluator.
    private static func listed(at index: Int, in reader: CodeReader) -> [(file: String, certificate: Certificate)] {
        let code = reader.code
        guard code.text(index + 1..<index + 5) == "(certificates:[", code[code.after(index + 4)].is(",", ")"),
            let body = code.functions(around: index).first?.body,
            body.count(where: { code[$0].text == code[index].text && code[$0 + 1].is("(") }) == 1
        else { return [] }
        let found = reader.tree.certificates(namedIn: code, within: body).distinct(by: \.certificate)
        // A helper may add to the name that it is given.
        let stems = found.map { $0.file.fileStem }
        let hasNamesake = reader.tree.certificateFiles().contains { other in
            stems.contains(where: other.file.fileName.contains)
                && !found.contains { $0.certificate == other.certificate }
        }
        return found.count == code.arguments(at: index + 4).count && !hasNamesake ? found : []
    }

    /// The keys under which a value is put in a dictionary, itself or by its name. A manager of the app's own may match
    /// hosts in any way.
    private static func hosts(ofValueAt index: Int, in reader: CodeReader) -> [String]? {
        let code = reader.code
        guard !code.uses["forHost", default: []].contains(where: { code[$0 + 1].kind == .word }) else { return nil }
        let start = code[index - 1].is(".") && code[index - 2].is("ServerTrustPolicy") ? index - 2 : index
        guard code[start - 1].is("="), code[start - 3].is("let"), let block = code.parent[start] else {
            return keys(ofValueAt: start, in: reader)
        }
        let all = code.uses[code[start - 2].text, default: []].filter { $0 > start && code.inside(block).contains($0) }
            .map { keys(ofValueAt: $0, in: reader) }
        return all.contains(nil) ? nil : all.flatMap { $0 ?? [] }.distinct
    }

    private static func keys(ofValueAt index: Int, in reader: CodeReader) -> [String]? {
        let code = reader.code
        if let open = code.parent[index], code[open].is("["),
            let item = code.arguments(at: open).first(where: { $0.contains(index) }),
            case let sides = code.split(item, at: ":"), sides.count == 2
        {
            return reader.evaluator.value(sides[0]).text.map { [$0] }
        }
        guard code[index - 1].is("="), code[index - 2].is("]"), let open = code.parent[index - 3],
            let rounds = BuilderWalk.scopes(at: index, in: BuilderWalk.Scope(evaluator: reader.evaluator))
        else { return nil }
        // A later entry, or a round that is cut short, may exempt a host.
        let body = code.functions(around: index).first?.body ?? code.tokens.indices
        let fillings = code.uses[code[open - 1].text, default: []].filter { body.contains($0) && code[$0 + 1].is("[") }
        guard fillings.count == 1, !body.contains(where: { code[$0].is("continue", "break", "where", "removeValue") })
        else { return nil }
        let keys = rounds.compactMap { $0.evaluator.value(code.inside(open)).text }
        return keys.count == rounds.count ? keys : nil
    }

    /// The file is only a copy of Alamofire's evaluator, and the app makes one. Its pins are read where it is made.
    static func isEvaluatorInUse(_ reader: CodeReader) -> Bool {
        guard let name = copy(in: reader.code) else { return false }
        return reader.tree.code(mentioning: name).contains {
            !CodeReader(code: $0, tree: reader.tree).calls(name).isEmpty
        }
    }

    /// The name of the file's one evaluator that pins, if it has Alamofire's name after a prefix, and compares as that does.
    private static func copy(in code: Code) -> String? {
        let pinning = code.uses.keys.filter { name in
            name.hasSuffix("Evaluator") && code.declares(type: name)
                && !["Default", "Disabled", "ServerTrust"].contains(where: name.contains)
        }
        return pinning.count == 1 && pinning[0].hasSuffix(evaluator) && code.mentions("isDisjoint")
            && !code.mentions("didReceive")
            ? pinning[0] : nil
    }

    private static func takesWholeBundle(at index: Int, in code: Code) -> Bool {
        let wholeBundle =
            compiledOnce(
                /ServerTrustPolicy\.(publicKeys|certificates)\((in:(Bundle)?\.main)?\)|Bundle\.main\.af\.(publicKeys|certificates)/
            )
        guard code[index + 1].is("(") else { return !code[index + 1].is(".") }
        return code.arguments(at: index + 1).allSatisfy { argument in
            !code[argument.lowerBound].is("certificates", "keys", "publicKeys")
                || code.text(argument.dropFirst(2)).wholeMatch(of: wholeBundle) != nil
        }
    }
}
