import Model
import Support
import Verdicts

/// Pins in the form that one client takes, ready to paste.
package enum Snippet: String, CaseIterable, Sendable {
    case plain, okhttp, curl, android, ios, trustkit

    package init(_ client: Client) {
        self = client == .apple ? .ios : client == .okHttpLegacy ? .okhttp : Snippet(rawValue: client.name) ?? .plain
    }

    /// The snippet, and what its user should know. Certificates off the path are left out.
    package func render(_ listings: [KeyListing], host: Host?) -> (text: String, advice: [String]) {
        let entries = listings.flatMap(\.entries).filter { $0.isOnPath != false }.distinct(by: \.key.pin)
        let all = entries.map(\.key.pin.base64)
        let leaves = entries.filter { $0.role != .intermediate && $0.role != .root }.map(\.key.pin.base64)
        // Names come from strangers' certificates: only a sound host name may enter code.
        let named = listings.flatMap(\.hosts).compactMap { Host(canonical: $0.removingPrefix("*.") ?? $0) }.first
        let name = (host ?? named)?.name ?? "example.com"
        var advice =
            host ?? named == nil && self != .plain && self != .curl ? ["replace example.com, or give --host"] : []
        if self != .plain, leaves.count == 1 { advice.append("add the pin of a backup key: name its file as well") }
        switch self {
        case .plain:
            return (all.asLines, [])
        case .okhttp:
            let adds = all.map { "    .add(\"\(name)\", \"sha256/\($0)\")" }
            return ((["CertificatePinner.Builder()"] + adds + ["    .build()"]).asLines, advice)
        case .curl:
            if leaves.isEmpty { advice.append("curl compares only the leaf, and these are CAs' keys") }
            return ((leaves.isEmpty ? all : leaves).map { "sha256//" + $0 }.joined(separator: ";") + "\n", advice)
        case .android:
            return (Snippet.android(name, all), advice)
        case .ios:
            if !leaves.isEmpty, leaves.count < all.count {
                advice.append("the CAs are left out: given both lists, iOS needs a match in each")
            }
            return (
                Snippet.ios(
                    name, list: leaves.isEmpty ? "NSPinnedCAIdentities" : "NSPinnedLeafIdentities",
                    leaves.isEmpty ? all : leaves), advice
            )
        case .trustkit:
            if all.count < 2 { advice.append("TrustKit throws unless it has two distinct pins") }
            return (Snippet.trustKit(name, all), advice)
        }
    }

    private static func android(_ host: String, _ pins: [String]) -> String {
        """
        <domain-config>
            <domain includeSubdomains="false">\(host)</domain>
            <pin-set>
        \(pins.map { "        <pin digest=\"SHA-256\">\($0)</pin>" }.joined(separator: "\n"))
            </pin-set>
        </domain-config>

        """
    }

    private static func ios(_ host: String, list: String, _ pins: [String]) -> String {
        let items = pins.map { "<dict><key>SPKI-SHA256-BASE64</key><string>\($0)</string></dict>" }
        return plist(keys: ["NSAppTransportSecurity", "NSPinnedDomains", host], list: list, items: items).asLines
    }

    private static func trustKit(_ host: String, _ pins: [String]) -> String {
        let items = pins.map { "<string>\($0)</string>" }
        return plist(keys: ["TSKConfiguration", "TSKPinnedDomains", host], list: "TSKPublicKeyHashes", items: items)
            .asLines
    }

    private static func plist(keys: [String], list: String, items: [String]) -> [String] {
        keys.reversed().reduce(["<key>\(list)</key>", "<array>"] + items.map { "    " + $0 } + ["</array>"]) {
            inner, key in
            ["<key>\(key)</key>", "<dict>"] + inner.map { "    " + $0 } + ["</dict>"]
        }
    }
}
