import Model

import struct Fixtures.SeededRandom

/// The text of app files, written as their platforms' documentation shows them.
enum AppFiles {
    static func plist(_ body: String) -> String {
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\">\n<dict>\n\(body)\n</dict>\n</plist>\n"
    }

    static func ats(_ domains: String..., beside: String = "") -> String {
        plist(
            "<key>NSAppTransportSecurity</key><dict>\(beside)<key>NSPinnedDomains</key><dict>\n\(domains.joined(separator: "\n"))\n</dict></dict>"
        )
    }

    static func atsDomain(
        _ name: String, leaf: [any CustomStringConvertible]? = nil, ca: [any CustomStringConvertible]? = nil,
        subdomains: Bool = false
    ) -> String {
        func list(_ key: String, _ pins: [any CustomStringConvertible]?) -> String {
            guard let pins else { return "" }
            let items = pins.map { "\n<dict><key>SPKI-SHA256-BASE64</key><string>\($0)</string></dict>" }
            return "<key>\(key)</key><array>\(items.joined())</array>"
        }
        return "<key>\(name)</key><dict><key>NSIncludesSubdomains</key><\(subdomains)/>"
            + list("NSPinnedLeafIdentities", leaf) + list("NSPinnedCAIdentities", ca) + "</dict>"
    }

    static func trustKit(_ domains: String...) -> String {
        plist(
            "<key>TSKConfiguration</key><dict><key>TSKPinnedDomains</key><dict>\n\(domains.joined(separator: "\n"))\n</dict></dict>"
        )
    }

    static func trustKitDomain(
        _ name: String, _ pins: [any CustomStringConvertible], subdomains: Bool = false, more: String = ""
    ) -> String {
        "<key>\(name)</key><dict><key>TSKIncludeSubdomains</key><\(subdomains)/>\(more)<key>TSKPublicKeyHashes</key>"
            + "<array>\(pins.map { "<string>\($0)</string>" }.joined())</array></dict>"
    }

    static func android(_ configs: String...) -> String {
        "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<network-security-config>\n\(configs.joined(separator: "\n"))\n</network-security-config>\n"
    }

    static func androidDomain(
        _ name: String, _ pins: [any CustomStringConvertible]?, subdomains: Bool = false, expires: String? = nil,
        more: String = ""
    ) -> String {
        let items = pins?.map { "\n<pin digest=\"SHA-256\">\($0)</pin>" }.joined()
        let set = items.map { "<pin-set\(expires.map { " expiration=\"\($0)\"" } ?? "")>\($0)</pin-set>" } ?? ""
        return
            "<domain-config><domain includeSubdomains=\"\(subdomains)\">\(name)</domain>\(set)\(more)</domain-config>"
    }
}

/// A pin that belongs to no key, and is the same in every run.
func strayPin(_ seed: UInt64 = 1) -> Pin {
    var random = SeededRandom(state: seed)
    return Pin(digest: (0..<32).map { _ in UInt8.random(in: 0...255, using: &random) })
}
