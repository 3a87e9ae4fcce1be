import SourceScan
import Support
import Verdicts

/// Hand-written trust on the JVM: a key store as the only trust, or a check that compares the server's key.
enum TrustManagerCode: PinningLibrary {
    static let signs: [String] = [
        "TrustManager", "HostnameVerifier", "hostnameVerifier", "eerCertificates", "erverCertificates",
        "addTrustedCertificate", "loadTrustMaterial", "SSLSocketFactory", "trustManager",
    ]

    static func sources(in reader: CodeReader) -> [PinSource] {
        let code = reader.code
        guard code.language == .java || code.language == .kotlin else { return [] }
        let managers = reader.live("checkServerTrusted").compactMap(code.function(at:)).map {
            (position: $0.position, body: $0.body)
        }
        let bodies = managers + peerChecks(in: reader)
        let checks = bodies.map { (position: $0.position, callback: Callback($0.body, in: reader)) }.filter(
            \.callback.narrowsTrust)
        guard checks.isEmpty else {
            return reader.gap(
                atFirstOf: checks.map(\.position),
                "which hosts this check of the server's certificate is for, or what it accepts",
                comparesCertificates: !checks.contains(where: \.callback.comparesKeys))
        }
        for manager in managers { reader.noteOnlyAddsTrust(manager.body) }
        let ofOkHttp = code.mentions("addPlatformTrustedCertificates") ? [] : reader.calls("addTrustedCertificate")
        let ofApache = reader.calls("loadTrustMaterial", "SSLSocketFactory").filter { call in
            code.mentions("KeyStore")
                && !code.inside(call + 1).isEmpty
                && code.mentions("apache")
                && code.mentions("openRawResource", "getAssets", "assets", "getResourceAsStream", "setCertificateEntry")
        }
        let ofGRPC =
            code.mentions("TlsChannelCredentials", "GrpcSslContexts")
            ? reader.calls("trustManager").filter { call in
                code.inside(call + 1).contains { code[$0].is("openRawResource", "open", "File", "getResourceAsStream") }
            } : []
        return reader.ownAnchors(
            at: ownStores(in: reader) + ofOkHttp + ofApache + ofGRPC,
            orGap: "which hosts trust only this key store, or what it holds")
    }

    /// The blocks that take the server's chain from a session, and may act on a comparison.
    private static func peerChecks(in reader: CodeReader) -> [(position: Int, body: Range<Int>)] {
        let code = reader.code
        return reader.live("peerCertificates", "getPeerCertificates", "serverCertificates", "getServerCertificates")
            .compactMap { position in
                guard code[position - 1].is("."),
                    let body = code.functions(around: position).first?.body
                        ?? code.brackets(around: position).last.map(code.inside),
                    body.contains(where: {
                        code[$0].is("throw", "==", "equals", "contains", "in", "contentEquals", "isEqual")
                    })
                else { return nil }
                return (position, body)
            }
    }

    /// Where a `TrustManagerFactory` gets a store of the app's own, unless the system's roots are trusted beside it.
    private static func ownStores(in reader: CodeReader) -> [Int] {
        let code = reader.code
        let inits = reader.calls("init").filter { code.arguments(at: $0 + 1).count == 1 }
        let factories = reader.live("TrustManagerFactory").filter { code[$0 + 2].is("getInstance") }
        let calls = factories.compactMap { factory in inits.first { $0 > factory } }
        func isNull(_ call: Int) -> Bool {
            let given = code.inside(call + 1)
            let constant = given.count == 1 ? code.constant(code[given.lowerBound].text, seenFrom: call) : nil
            let value = constant.flatMap { $0.isImmutable ? $0.value : nil } ?? given
            return code.text(value).wholeMatch(of: compiledOnce(/(\(KeyStore\))?null(asKeyStore\?)?/)) != nil
        }
        let withManager = calls.filter { !isNull($0) }
        let helpers = withManager.compactMap { code.functions(around: $0).first }.filter { $0.parameters.count == 1 }
        let helperCalls = helpers.flatMap { reader.calls($0.name) }
        if !helperCalls.isEmpty, helperCalls.allSatisfy(isNull) { return [] }
        let stores = reader.live("KeyStore").filter { code[$0 + 2].is("getInstance") }.map { code[$0 + 4].text }
        let copiesSystem =
            stores == ["AndroidCAStore"]
            || code.tokens.contains { $0.text == "AndroidCAStore" } && code.mentions("aliases")
        let hasSystemManager = calls.contains(where: isNull) || helperCalls.contains(where: isNull)
        return copiesSystem || (hasSystemManager && joinsManagers(in: code)) ? [] : withManager
    }

    /// It takes a chain that any of several managers takes, or copies the system's roots to its store.
    private static func joinsManagers(in code: Code) -> Bool {
        if case let checks = code.functions(named: "checkServerTrusted"), !checks.isEmpty {
            return checks.contains { $0.body.contains { code[$0].is("catch", "runCatching", "any") } }
        }
        return code.mentions("acceptedIssuers", "getAcceptedIssuers")
            || code.uses.keys.contains { $0.hasPrefix("Composite") }
    }
}
