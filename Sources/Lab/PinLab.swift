import FoundationEssentials
import Model
import Support
import System

/// Nine chains that a pinned app may meet, and four ways to pin, all made afresh.
package struct PinLab: Sendable {
    package struct Scenario: Sendable {
        /// The first label of its host, and the stem of its files.
        package let slug: String
        package let title: String
        package let chain: [LabCertificate]

        package var host: String { "\(slug).\(PinLab.domain)" }
    }

    package static let domain: String = "pinlab.localhost"
    /// The apps in the lab's config, each with its title.
    package static let apps: [(name: String, title: String)] = [
        ("no-pin", "no pin"), ("ca-pin", "CA pin"), ("leaf-pin", "leaf pin"), ("code-pin", "pin in code"),
    ]

    package let scenarios: [Scenario]
    /// A chain that some versions of Android take, and others do not. It has a config of its own.
    package let split: Scenario
    private let roots: [LabCertificate]
    private let pinnedIssuer: Pin
    private let pinnedKeys: [Pin]

    package init() throws(Failure) {
        let rootA = try LabCertificate(.authority("Lab Root A"))
        let rootB = try LabCertificate(.authority("Lab Root B"))
        let inspection = try LabCertificate(.authority("Lab Inspection Root"))
        let issuerA = try rootA.issue(.authority("Issuing A1"))
        let issuerB = try rootB.issue(.authority("Issuing B1"))
        let inUse = try LabKey()
        let backup = try LabKey()
        let rogue = try LabKey()
        let fresh = LabCertificate.Request.server([PinLab.domain, "*." + PinLab.domain])
        let stale = fresh.valid(from: Date() - 100 * .day, to: Date() - 10 * .day)
        let plan: [(slug: String, title: String, key: LabKey, issuer: LabCertificate)] = [
            ("legitimate", "legitimate", inUse, issuerA),
            ("renewal", "renewal, new certificate", inUse, issuerA),
            ("rotation", "planned rotation", backup, issuerA),
            ("new-key", "unplanned new key", try LabKey(), issuerA),
            ("other-ca", "move to another CA", inUse, issuerB),
            ("expired", "expired", inUse, issuerA),
            ("interception", "interception", try LabKey(), inspection),
            ("rogue-other-ca", "rogue certificate, other CA", rogue, issuerB),
            ("rogue-pinned-ca", "rogue certificate, pinned CA", rogue, issuerA),
        ]
        scenarios = try plan.map { row throws(Failure) in
            let leaf = try row.issuer.issue(row.slug == "expired" ? stale : fresh, key: row.key)
            return Scenario(
                slug: row.slug, title: row.title, chain: row.issuer.der == inspection.der ? [leaf] : [leaf, row.issuer])
        }
        split = Scenario(
            slug: "p384", title: "a P-384 key",
            chain: [try issuerA.issue(fresh, key: try LabKey(.ec(curve: "P-384"))), issuerA])
        roots = [rootA, rootB, inspection]
        pinnedIssuer = issuerA.pin
        pinnedKeys = [inUse.pin, backup.pin]
    }

    /// Writes the roots, the chains and their keys, the app files and the configs. Returns the paths of those with servers.
    /// The last of `addresses` is that of `split`.
    package func write(to folder: String, addresses: [HostPort]) throws(InputError) -> (config: String, devices: String)
    {
        var files = [
            "roots.pem": roots.pem, "pinwatch.yaml": config(addresses: addresses),
            "devices.yaml": devicesConfig(address: addresses[addresses.count - 1]),
            "cdn.yaml": PinLab.cdnConfig,
            "apps/no-pin.plist": PinLab.plist(""),
            "apps/ca-pin.plist": PinLab.plist(list: "NSPinnedCAIdentities", pins: [pinnedIssuer]),
            "apps/leaf-pin.plist": PinLab.plist(list: "NSPinnedLeafIdentities", pins: pinnedKeys),
        ]
        for scenario in scenarios + [split] {
            files["chains/\(scenario.slug).pem"] = scenario.chain.pem
            files["keys/\(scenario.slug).pem"] = scenario.chain[0].key.pem
        }
        for (name, text) in files {
            try Files.makeFolder(folder.joining(name).folder)
            try Files.write(Array(text.utf8), to: folder.joining(name), mode: name.hasPrefix("keys/") ? 0o600 : 0o644)
        }
        return (folder.joining("pinwatch.yaml"), folder.joining("devices.yaml"))
    }

    /// The chains of one public CA. The app of `cdn.yaml` pins all their roots.
    package static var cdnRoutes: [IssuingRoute] { IssuingRoute.all.filter { $0.authorityID == "google" } }

    private static var cdnConfig: String {
        """
        apps:
          - name: shop-android
            devices: android-10..
            share: 100
            pins:
              - { client: android, hosts: [cdn.\(domain)], sha256: \(cdnRoutes.map(\.root.pin).json.compact) }
        endpoints:
          - { host: cdn.\(domain), managed_by: cloudflare, owner: platform }

        """
    }

    private func devicesConfig(address: HostPort) -> String {
        """
        ca_files: [roots.pem]
        apps:
          - name: shop-android
            devices: { android-7: 3, android-9: 6, android-13: 31, android-14: 35, android-15: 25 }
            pins:
              - { client: android, hosts: [\(split.host)], sha256: ["\(pinnedIssuer)", "\(roots[1].pin)"] }
        endpoints:
          - { host: \(split.host), connect: ["\(address)"] }

        """
    }

    private func config(addresses: [HostPort]) -> String {
        let endpoints = zip(scenarios, addresses).map { "  - { host: \($0.host), connect: [\"\($1)\"] }" }
        return """
            # The lab's servers run only while `pinwatch demo` does. `gate` needs none.
            ca_files: [roots.pem]
            apps:
              - { name: no-pin, pins: apps/no-pin.plist, share: 100 }
              - { name: ca-pin, pins: apps/ca-pin.plist, share: 100 }
              - { name: leaf-pin, pins: apps/leaf-pin.plist, share: 100 }
              - name: code-pin
                share: 100
                pins:
                  - hosts: ["**.\(PinLab.domain)"]
                    level: leaf
                    sha256: [\(pinnedKeys.map { "\"\($0)\"" }.joined(separator: ", "))]
            waivers:
              - { code: pins-missing, app: no-pin, reason: this app shows what happens without pins }
            endpoints:
              - { host: \(PinLab.domain), watch: false }
            \(endpoints.joined(separator: "\n"))

            """
    }

    private static func plist(list: String, pins: [Pin]) -> String {
        let items = pins.map { "          <dict><key>SPKI-SHA256-BASE64</key><string>\($0)</string></dict>" }
        return plist(
            """
              <key>NSAppTransportSecurity</key>
              <dict>
                <key>NSPinnedDomains</key>
                <dict>
                  <key>\(domain)</key>
                  <dict>
                    <key>NSIncludesSubdomains</key><true/>
                    <key>\(list)</key>
                    <array>
            \(items.joined(separator: "\n"))
                    </array>
                  </dict>
                </dict>
              </dict>

            """)
    }

    private static func plist(_ body: String) -> String {
        """
        <?xml version="1.0" encoding="UTF-8"?>
        <plist version="1.0">
        <dict>
          <key>CFBundleIdentifier</key><string>localhost.pinlab</string>
        \(body)</dict>
        </plist>

        """
    }
}
