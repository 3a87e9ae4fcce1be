import SourceScan
import Support
import Verdicts

/// .NET's validation callbacks, a custom root store, and Unity's certificate handler.
enum DotNetCode: PinningLibrary {
    static let signs: [String] = [
        "ValidationCallback", "SslPolicyErrors", "CustomRootTrust", "CertificateHandler", "TLSConfig",
    ]

    static func sources(in reader: CodeReader) -> [PinSource] {
        let code = reader.code
        guard code.language == .cSharp else { return [] }
        let names = code.uses.keys.filter { $0.hasSuffix("ValidationCallback") }
        let assigned = reader.live(names).filter { code[$0 + 1].is("=", "+=") }.map {
            ($0, code.expression(from: $0 + 2))
        }
        let typed = reader.live("SslPolicyErrors").compactMap { code.parent[$0].flatMap { code.function(at: $0 - 1) } }
        let functions = (typed + reader.live("ValidateCertificate").compactMap(code.function(at:))).map {
            ($0.position, $0.body)
        }
        for (_, body) in assigned + functions where onlyAddsTrust(body, in: code) { reader.noteOnlyAddsTrust(body) }
        let checks = (assigned + functions).filter { !onlyAddsTrust($1, in: code) }.map {
            (position: $0, callback: Callback($1, in: reader))
        }.filter(\.callback.narrowsTrust)
        let stores = reader.live("CustomRootTrust") + (code.mentions("TLSConfig") ? reader.live("PublicKeys") : [])
        return reader.gap(
            atFirstOf: checks.map(\.position) + stores,
            "which hosts this check of the server's certificate is for, or what it accepts",
            comparesCertificates: stores.isEmpty && !checks.contains(where: \.callback.comparesKeys))
    }

    /// It starts by taking whatever the system takes, for every host.
    private static func onlyAddsTrust(_ body: Range<Int>, in code: Code) -> Bool {
        let callbackBody =
            body.count == 1 ? code.functions(named: code[body.lowerBound].text).first?.body ?? body : body
        let start =
            callbackBody.first {
                code[$0].is("=>") && code.parent[$0] == code.parent[callbackBody.lowerBound] && code[$0 - 1].is(")")
                    && code[callbackBody.lowerBound].is("(")
            }.map { $0 + 1 } ?? callbackBody.lowerBound
        let opening = code.text(start..<max(start, callbackBody.upperBound))
        return opening.prefixMatch(
            of: compiledOnce(/\{?(if\(\w+==(\w+\.)*None\)\{?returntrue|(return)?\w+==(\w+\.)*None\|\|)/))
            != nil
    }
}
