import FoundationEssentials
import Model
import Support
import System

/// A shop with three apps of twelve releases each, thirty hosts and four servers, all made afresh. Most is well, and a few
/// hosts each have a story.
package struct Shop: Sendable {
    package struct Site: Sendable {
        package let label: String
        package let owner: String
        package let machine: String
        /// Oldest first. The last is served.
        package let chains: [[LabCertificate]]
        /// The key that it had before, and those that it may have next.
        let former: LabKey
        let backup: LabKey
        let next: LabKey?
        package let issued: Date

        package var host: String { "\(label).\(Shop.domain)" }
        package var pin: Pin { chains[chains.count - 1][0].pin }
        package var backupPin: Pin { backup.pin }
        /// Releases pin its own key. At the others they pin the CA.
        package var hasLeafPins: Bool { Shop.leafPinned.contains(label) }
    }

    package static let domain: String = "shop.example"
    package static let machines: [String] = ["web-1", "web-2", "web-3", "web-4"]
    private static let leafPinned: [String] = ["pay", "login", "api", "search", "upload", "media", "wallet", "orders"]
    private static let others: [String] = [
        "account", "address", "cart", "catalog", "chat", "config", "coupons", "events", "feed", "gifts", "help",
        "images", "loyalty", "maps",
        "prices", "push", "returns", "reviews", "shipping", "stock", "stores", "tracking",
    ]
    private static let owners: [String] = ["payments", "identity", "platform", "storefront"]
    /// Percent of an app's users, from its oldest release to its newest. The first two are retired.
    private static let shares: [Double] = [0, 0, 3, 1, 1, 2, 3, 5, 8, 12, 25, 40]

    package let sites: [Site]
    private let roots: [LabCertificate]
    private let issuer: LabCertificate

    package init() throws(Failure) {
        roots = [try LabCertificate(.authority("Example Root")), try LabCertificate(.authority("Example Spare Root"))]
        let issuer = try roots[0].issue(.authority("Example Issuing 1"))
        self.issuer = issuer
        sites = try (Shop.leafPinned + Shop.others).enumerated().map { index, label throws(Failure) in
            let issued =
                Date()
                - (label == "search" ? 61 : label == "pay" ? 0.1 : label == "upload" ? 38 : Double(3 + index * 17 % 53))
                * .day
            let request = LabCertificate.Request.server(["\(label).\(Shop.domain)"]).valid(
                from: issued, to: issued + 90 * .day - 1)
            let former = try LabKey()
            let keys = (label == "media" ? [former] : []) + [try LabKey()]
            return Site(
                label: label, owner: Shop.owners[index % Shop.owners.count],
                machine: Shop.machines[(index + 3) % Shop.machines.count],
                chains: try keys.map { key throws(Failure) in [try issuer.issue(request, key: key), issuer] },
                former: former, backup: try LabKey(),
                next: label == "api" ? try LabKey() : nil, issued: issued)
        }
    }

    /// Writes the roots, the spare keys and the config, whose path it returns.
    package func write(to folder: String, addresses: [HostPort]) throws(InputError) -> String {
        var files = [
            "roots.pem": roots.pem, "write.token": UUID().uuidString.lowercased() + "\n",
            "pinwatch.yaml": config(addresses: addresses).pretty,
        ]
        for site in sites where site.hasLeafPins {
            files["keys/\(site.label)-backup.pem"] = site.backup.pem
            files["keys/\(site.label)-next.pem"] = site.next?.pem
        }
        for (name, text) in files {
            try Files.makeFolder(folder.joining(name).folder)
            try Files.write(Array(text.utf8), to: folder.joining(name), mode: 0o600)
        }
        return folder.joining("pinwatch.yaml")
    }

    private func config(addresses: [HostPort]) -> JSON {
        let android = [
            "android-10": 6, "android-11": 9, "android-12": 12, "android-13": 18, "android-14": 25, "android-15": 20,
            "android-16": 10,
        ]
        let ios = ["ios-16": 7, "ios-17": 13, "ios-18": 38, "ios-26": 42]
        let apps = [
            ("shop-android", 5, "android", android), ("shop-ios", 7, "trustkit", ios),
            ("courier", 2, "okhttp", android),
        ].map { name, major, client, devices in
            JSON([
                "name": name, "devices": JSON(devices),
                "releases": Shop.shares.indices.map { release($0, of: name, major: major, client: client) },
            ])
        }
        let endpoints = zip(sites, addresses).map { site, address in
            JSON([
                "host": site.host, "connect": address.description, "owner": site.owner, "authority": "public",
                "backup_keys": site.hasLeafPins
                    ? [JSON(["file": "keys/\(site.label)-backup.pem", "holder": "security team's safe"])] : [JSON](),
                "next_key": site.next.map { _ in "keys/\(site.label)-next.pem" },
            ])
        }
        return JSON([
            "ca_files": ["roots.pem"], "state": "state.db", "interval": "30s", "write_token_file": "write.token",
            "apps": apps, "endpoints": endpoints,
            "fleet": JSON(["folder": "machines", "silent_after": "365d"]),
            "ca_changes": [
                JSON([
                    "date": (Date() + 200 * .day).day, "leaving": [issuer.pin],
                    "note": "the CA moves to Example Issuing 2",
                ])
            ],
            "waivers": [
                JSON(["code": "pins-disagree", "reason": "each app has its own release train", "by": "the mobile team"])
            ],
        ])
    }

    private func release(_ index: Int, of app: String, major: Int, client: String) -> JSON {
        func set(_ hosts: [String], _ pins: [Pin]) -> JSON {
            let expiry = client == "android" ? (Date() + Double(120 + 60 * (index / 4 * 4)) * .day).day : nil
            return JSON(["client": client, "hosts": hosts, "sha256": pins, "expires": expiry])
        }
        let leafEntries = sites.filter(\.hasLeafPins).map { site in
            // At `pay`, one old release was forgotten. At `login`, only retired ones lack the new key.
            let isBehind =
                site.label == "pay" && app == "shop-android" && index == 2 || site.label == "login" && index < 2
            let planned = index >= 9 ? [site.next?.pin].compactMap(\.self) : []
            let keys = isBehind ? [site.former.pin] : site.chains.map { $0[0].pin }
            return set([site.host], keys + [site.backup.pin] + planned)
        }
        let hosts = sites.filter { !$0.hasLeafPins && (app != "courier" || $0.label.count % 2 == 0) }.map(\.host)
        return JSON([
            "version": "\(major).\(index)", "share": Shop.shares[index], "status": index < 2 ? "retired" : "live",
            "pins": leafEntries + [set(hosts, roots.map(\.pin))],
        ])
    }
}
