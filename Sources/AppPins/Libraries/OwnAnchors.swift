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
        var anchors = Anchors(place: place)
        anchors.trustsDevice = true
        anchors.bundled = Dictionary(certificates.map { ($0, false) }) { first, _ in first }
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

    /// Those of one file or of one expression, since several may be alternatives.
    private var anchorCertificates: [Certificate] {
        let takesAll = code.uses["af", default: []].contains {
            code[$0 - 2].is("bundle", "main") && code[$0 + 2].is("certificates")
        }
        if takesAll {
            return tree.certificateFiles().filter { SourceTree.isCertificate($0.file) }.map(\.certificate).distinct
        }
        var named = tree.certificates(namedIn: code)
        if named.isEmpty, tree.certificateFiles().count == 1,
            let stem = tree.certificateFiles().first?.file.fileName.prefix(while: { $0 != "." })
        {
            // The tree's only certificate may come from a helper.
            let helpers = tree.code(mentioning: String(stem)).filter { other in
                code.mentions(String(other.file.fileName.prefix { $0 != "." }))
            }
            named = helpers.flatMap { tree.certificates(namedIn: $0) }
        }
        return Set(named.map(\.file)).count == 1 ? named.map(\.certificate).distinct : []
    }

    /// The one address in this file or else in the files that use its types, or its one list that is named as hosts.
    private var ownHosts: [(name: String, port: Int?)] {
        let lists = code.uses.keys.filter { $0.lowercased().hasSuffix("hosts") }.compactMap { code.constant($0) }
            .compactMap { Evaluator.strings(evaluator.value($0.value)) }
        if lists.count == 1, case let hosts = lists[0].compactMap({ $0.text.flatMap(Accounting.host) }),
            hosts.count == lists[0].count
        {
            return hosts.map { ($0, nil) }
        }
        let types = code.uses.keys.filter(code.declares(type:)).sorted()
        let users = types.filter { code.file.fileName.hasPrefix($0 + ".") }.flatMap(tree.code(mentioning:)).filter {
            $0.file != code.file
        }.distinct(by: \.file)
        let own = addresses(in: code)
        let perUser = users.map(addresses(in:))
        let all = (own + perUser.joined()).distinct
        // A file that uses this trust and names no address may use it for any.
        guard all.count == 1, !own.isEmpty && users.isEmpty || !users.isEmpty && perUser.allSatisfy({ !$0.isEmpty }),
            let only = all[0]
        else { return [] }
        return [(only.host.name, only.port)]
    }

    /// Nil for one whose host is not known.
    private func addresses(in file: Code) -> [HostPort?] {
        let values = Evaluator(code: file, tree: tree)
        return file.tokens.indices.filter {
            file[$0].kind == .string && file[$0].text.hasPrefix("https://") && !values.isDead($0)
        }.map { index in
            let text =
                file[index].text.dropFirst("https://".count).contains("/")
                ? file[index].text : values.value(file.expression(from: index)).text
            let authority = text?.dropFirst("https://".count).prefix { !"/?#".contains($0) }
            return authority.flatMap { HostPort(authority: String($0)) }
        }.distinct
    }
}

extension HostPort {
    fileprivate init?(authority: String) {
        let parts = authority.lowercased().split(separator: ":").map(String.init)
        self.init(canonical: parts.first, port: parts.count == 2 ? Int(parts[1]) : HostPort.httpsPort)
    }
}
