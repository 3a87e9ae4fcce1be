import OSSupport
import PinCore

/// What an ACME client tells its hook.
package struct HookCall: Sendable {
    package let client: String
    package let chain: String
    package let key: String
    /// The issuer's certificate, for a client whose chain file may lack it.
    package var issuer: String?
    /// The chain before this renewal, if the client has kept it.
    package var previous: String?
    /// Where the client's settings for this certificate are.
    package var lineage: String?
    /// The client has not switched its files yet, and will not if the hook fails.
    package var isVeto: Bool = false

    package init(client: String, chain: String, key: String) {
        self.client = client
        self.chain = chain
        self.key = key
    }

    /// Nil for an event of dehydrated that needs nothing done. It sends unknown ones on purpose.
    package static func detect(event: [String], environment: [String: String]) throws(Failure) -> HookCall? {
        guard event.isEmpty else { return try dehydrated(event, environment: environment) }
        func variable(_ names: String...) -> String? { names.compactMap { environment[$0] }.first { !$0.isEmpty } }
        if let live = variable("RENEWED_LINEAGE") {
            var call = HookCall(
                client: "certbot", chain: live.joining("fullchain.pem"), key: live.joining("privkey.pem"))
            call.previous = version(before: call.chain) { Certbot.versions(in: $0).map(\.chain) }
            call.lineage = live
            return call
        }
        if let chain = variable("CERT_FULLCHAIN_PATH"), let key = variable("CERT_KEY_PATH") {
            var call = HookCall(client: "acme.sh", chain: chain, key: key)
            call.lineage = key.folder
            return call
        }
        guard let chain = variable("LEGO_HOOK_CERT_PATH", "LEGO_CERT_PATH"),
            let key = variable("LEGO_HOOK_CERT_KEY_PATH", "LEGO_CERT_KEY_PATH")
        else {
            throw .usage(
                "no renewed certificate is named: run this as the deploy hook of certbot, acme.sh, lego or dehydrated, or give --chain and --key"
            )
        }
        var call = HookCall(client: "lego", chain: chain, key: key)
        call.issuer =
            variable("LEGO_HOOK_ISSUER_CERT_PATH", "LEGO_ISSUER_CERT_PATH") ?? chain.dropLast(4) + ".issuer.crt"
        call.lineage = chain
        return call
    }

    /// `list` gives the chains in a folder, oldest first.
    private static func version(before chain: String, list: (String) -> [String]) -> String? {
        let present = Files.resolved(chain) ?? chain
        let versions = list(present.folder)
        return versions.firstIndex(of: present).flatMap { versions[..<$0].last }
    }

    private static func dehydrated(_ event: [String], environment: [String: String]) throws(Failure) -> HookCall? {
        guard event[0] == "sync_cert" || event[0] == "deploy_cert" else { return nil }
        let isVeto = event[0] == "sync_cert"
        guard event.count >= (isVeto ? 4 : 5) else {
            throw .usage("\(event[0]) came without the files that dehydrated names")
        }
        let (key, chain) = isVeto ? (event[1], event[3]) : (event[2], event[4])
        // With key reuse, the key file that sync_cert names does not exist.
        var call = HookCall(
            client: "dehydrated", chain: chain, key: Files.exists(key) ? key : chain.folder.joining("privkey.pem"))
        call.previous =
            isVeto
            ? chain.folder.joining("fullchain.pem")
            : version(before: chain) { Dehydrated.versions(in: $0).map(\.chain) }
        (call.isVeto, call.lineage) = (isVeto, environment["CONFIG"] ?? chain.folder)
        return call
    }
}
