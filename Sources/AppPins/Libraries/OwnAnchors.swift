import Documents
import Model
import PinReading
import SourceScan
import Support
import System
import Verdicts

extension CodeReader {
    /// Code at `signs` makes certificates of the app's own its only anchors. That is read if it names them and its hosts,
    /// and is a gap otherwise.
    func ownAnchors(at signs: [Int], orGap what: String) -> [PinSource] {
        guard signs.count == 1, evaluator.openConditions(around: signs[0]).isEmpty,
            case let certificates = anchorCertificates, !certificates.isEmpty,
            case let hosts = ownHosts, !hosts.isEmpty
        else { return gap(atFirstOf: signs, what) }
        return [source(trusting: certificates, for: hosts, at: code.place(signs[0]))]
    }

    func source(trusting certificates: [Certificate], for hosts: [(name: String, port: Int?)], at place: Place)
        -> PinSource
    {
        let anchors = Anchors(certificates, at: place)
        var draft = SourceDraft(file: code.file, client: .generic)
        for host in hosts {
            draft.add([], hosts: [host.name], at: place) { policy in
                policy.pins = certificates.distinct(by: \.pin).map { DeclaredPin($0.pin, level: .any, place: place) }
                policy.anchors = anchors
                policy.lacksClock = code.mentions("setCACert", "cert_pem") ? true : nil
                policy.port = host.port == HostPort.httpsPort ? nil : host.port
            }
        }
        return draft.finish()
    }

    /// Those that a user of this file opens, if it opens nothing else and has no choice in it.
    private func certificatesHandedOver(by user: Code) -> [(file: String, certificate: Certificate)] {
        let openings = CodeReader(code: user, tree: tree).calls(
            "openRawResource", "openFileInput", "open", "FileInputStream", "getResourceAsStream")
        guard openings.count == 1, case let given = user.inside(openings[0] + 1),
            !given.contains(where: { user[$0].is("?", "if", "+") }),
            user.tokens.count(where: { $0.is("ByteArrayInputStream", "byteInputStream", "inputStream") }) == 0
        else { return [] }
        return tree.certificates(namedIn: user, within: given)
    }

    /// The other files that name what this one declares.
    private var users: [Code] {
        let declared = code.tokens.indices.filter { index in
            code[index].kind == .word && code.parent[index] == nil
                && code[index - 1].is("class", "object", "struct", "enum", "let", "val", "var", "fun", "func")
        }.map { code[$0].text }
        return declared.flatMap { name in
            tree.code(mentioning: name).filter { $0.file != code.file && $0.mentions(name) }
        }.distinct(by: \.file)
    }

    /// Those of one file or of one expression, since several may be alternatives.
    private var anchorCertificates: [Certificate] {
        let takesAll = code.uses["af", default: []].contains {
            code[$0 - 2].is("bundle", "main") && code[$0 + 2].is("certificates")
        }
        if takesAll {
            return tree.certificateFiles().filter { SourceTree.isCertificate($0.file) }.map(\.certificate).distinct
        }
        var named = tree.certificates(namedIn: code)
        if named.isEmpty, case let given = users.map(certificatesHandedOver), !given.contains(where: \.isEmpty) {
            named = Array(given.joined())
        }
        if named.isEmpty, tree.certificateFiles().count == 1,
            let stem = tree.certificateFiles().first?.file.fileStem
        {
            // The tree's only certificate may come from a helper.
            let helpers = tree.code(mentioning: stem).filter { other in
                code.mentions(other.file.fileStem)
            }
            named = helpers.flatMap { tree.certificates(namedIn: $0) }
        }
        guard Set(named.map(\.file)).count == 1 else { return [] }
        let readsAll = code.mentions("generateCertificates", "trustManager") || named[0].file == code.file
        return Array(named.map(\.certificate).distinct.prefix(readsAll ? .max : 1))
    }

    /// The one address in this file or else in the files that use what it declares, or its one list that is named as hosts.
    private var ownHosts: [(name: String, port: Int?)] {
        let lists = code.uses.keys.filter { $0.lowercased().hasSuffix("hosts") }.compactMap { code.constant($0) }
            .compactMap { Evaluator.strings(evaluator.value($0.value)) }
        if lists.count == 1, code.mentions("ServerTrustManager"),
            case let hosts = lists[0].compactMap({ $0.text.flatMap(Accounting.host) }),
            hosts.count == lists[0].count
        {
            return hosts.map { ($0, nil) }
        }
        let users = users
        let own = addresses(in: code)
        let perUser = users.map(addresses(in:))
        let all = (own + perUser.joined()).distinct
        // A file that uses this trust and names no address may use it for any.
        guard all.count == 1, !own.isEmpty && users.isEmpty || !users.isEmpty && perUser.allSatisfy({ !$0.isEmpty }),
            let only = all[0]
        else { return [] }
        return [(only.host.name, only.port)]
    }

    /// Nil for one whose host is not known, or that is not named as a server's address and so may be only a link.
    private func addresses(in file: Code) -> [HostPort?] {
        let values = Evaluator(code: file, tree: tree)
        let spelt = file.tokens.indices.filter {
            file[$0].kind == .string && file[$0].text.hasPrefix("https://") && !values.isDead($0)
        }.map { index -> String? in
            let names = ([index] + file.brackets(around: index).prefix(1).filter { file[$0].is("(") }).flatMap {
                file.statementStart(of: $0)..<$0
            }.map { file[$0].text.lowercased() }
            let isOrigin =
                names.contains("url") && file[index].text.count { $0 == "/" } == 2
                && !file.mentions("ACTION_VIEW", "UIApplication")
            guard
                isOrigin
                    || names.contains(where: { name in
                        ["base", "api", "server", "endpoint"].contains(where: name.contains)
                    })
            else { return nil }
            return file[index].text.dropFirst("https://".count).contains("/")
                ? file[index].text : values.value(file.expression(from: index)).text
        }
        let given = file.uses["baseUrl", default: []].filter { file[$0 + 1].is("(") }.map {
            values.value(file.inside($0 + 1)).text
        }
        return (spelt + given).map {
            $0?.removingPrefix("https://").flatMap { HostPort(authority: String($0.prefix { !"/?#".contains($0) })) }
        }.distinct
    }
}

extension HostPort {
    fileprivate init?(authority: String) {
        let parts = authority.lowercased().split(separator: ":").map(String.init)
        self.init(canonical: parts.first, port: parts.count == 2 ? Int(parts[1]) : HostPort.httpsPort)
    }
}

extension Anchors {
    /// Certificates that an app's code makes anchors.
    init(_ certificates: [Certificate], at place: Place) {
        self.init(place: place)
        trustsDevice = true
        bundled = Dictionary(certificates.map { ($0, false) }) { first, _ in first }
    }
}
