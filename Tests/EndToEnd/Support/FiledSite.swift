import Foundation
import Lab
import Support
import System
import Testing

@testable import Samples

/// A served site whose certbot is only its files, so that a test chooses every certificate. The config is in
/// /etc/pinwatch, names no lineage and no state file, and appends each alert's summary to `told`.
struct FiledSite {
    static let home = "etc/letsencrypt"
    static let live = home + "/live/api.test"
    static let conf = home + "/renewal/api.test.conf"
    static let hooks = home + "/renewal-hooks/deploy"

    let site: Site
    let server: LabServer
    let first: [LabCertificate]
    var scratch: Scratch { site.scratch }

    /// The first certificate has the pinned key, and is valid over `days` from now. `hasCertbot` is false for another client.
    init(days: ClosedRange<Double> = -30...60, hasCertbot: Bool = true) throws {
        site = try Site()
        let request = LabCertificate.Request.server(["api.test"])
            .valid(from: Date() + days.lowerBound * .day, to: Date() + days.upperBound * .day)
        first = [try site.issuer.issue(request, key: site.leaf.key), site.issuer]
        server = try LabServer(first)
        try configure()
        guard hasCertbot else { return }
        try scratch.write(
            FiledSite.conf, "version = 2.1.0\n[renewalparams]\nauthenticator = webroot\nkey_type = ecdsa\n")
        try scratch.shell("mkdir -p \(FiledSite.hooks)")
        try issue(first)
    }

    var environment: [String: String] {
        onPath.merging([
            "PINWATCH_ROOT": scratch.path, "PINWATCH_CONFIG": scratch[UnguardedHost.config], "HOME": scratch["root"],
        ]) { $1 }
    }

    func configure(pins: String? = nil, endpoint: String = "", _ rest: String? = nil) throws {
        let channel = "alerts: [{ type: command, command: 'echo \"$PINWATCH_SUMMARY\" >>\(scratch["told"])' }]"
        try scratch.write(
            UnguardedHost.config,
            """
            ca_files: [../../roots.pem]
            apps: [{ name: shop, share: 100, pins: \(pins ?? "[\(inline(site.pins))]") }]
            endpoints: [{ host: api.test, connect: "\(server.address)", acme_directory: none, \(endpoint) }]
            \(rest ?? channel)

            """)
    }

    @discardableResult
    func pinwatch(_ line: String) throws -> Finished { try scratch.pinwatch(line, environment: environment) }
    func json(_ line: String) throws -> Finished { try scratch.json(line, environment: environment) }

    @discardableResult
    func shell(_ script: String, sourceLocation: SourceLocation = #_sourceLocation) throws -> String {
        try scratch.shell(script, environment: environment, sourceLocation: sourceLocation)
    }

    @discardableResult
    func guarded(sourceLocation: SourceLocation = #_sourceLocation) throws -> FiledSite {
        try shell("pinwatch guard --apply", sourceLocation: sourceLocation)
        return self
    }

    /// The state of each alert so far, such as `HELD`.
    var told: [String] {
        ((try? scratch.read("told")) ?? "").split(separator: "\n").map { String($0.prefix { $0 != " " }) }
    }

    /// Whether certbot's links lead to that chain and its key.
    func has(_ chain: [LabCertificate]) throws -> Bool {
        try scratch.read(FiledSite.live + "/fullchain.pem") == chain.pem
            && scratch.read(FiledSite.live + "/cert.pem") == chain[0].pem
            && scratch.read(FiledSite.live + "/privkey.pem") == chain[0].key.pem
    }

    /// Saves the next version as certbot does, and runs no hook.
    func issue(_ chain: [LabCertificate], name: String = "api.test") throws {
        let (archive, live) = (FiledSite.home + "/archive/" + name, FiledSite.home + "/live/" + name)
        let number = try Files.names(in: scratch[archive]).count / 4 + 1
        let parts = [
            "cert": chain[0].pem, "chain": Array(chain.dropFirst()).pem, "fullchain": chain.pem,
            "privkey": chain[0].key.pem,
        ]
        try Files.makeFolder(scratch[live])
        for (kind, text) in parts {
            try scratch.write("\(archive)/\(kind)\(number).pem", text)
            try Files.link(scratch["\(live)/\(kind).pem"], to: "../../archive/\(name)/\(kind)\(number).pem")
        }
    }

    /// Runs the deploy hooks as certbot does, and returns what they print.
    @discardableResult
    func runHooks(name: String = "api.test", prefix: String = "") throws -> String {
        let lineage = scratch[FiledSite.home + "/live/" + name]
        return try shell(
            "for hook in $(LC_ALL=C ls -A \(FiledSite.hooks)); do RENEWED_LINEAGE=\(lineage) \(prefix) \(FiledSite.hooks)/$hook 2>&1 || :; done"
        )
    }

    @discardableResult
    func renew(to chain: [LabCertificate]) throws -> String {
        try issue(chain)
        return try runHooks()
    }

    /// A renewal that keeps the key.
    func sameKey(names: [String] = ["api.test"]) throws -> [LabCertificate] {
        try site.renewed(key: site.leaf.key, names: names)
    }

    /// A renewal that keeps the key, under a root that nobody trusts.
    func underStrangeRoot() throws -> [LabCertificate] {
        let issuer = try LabCertificate(.authority("Strange Root")).issue(.authority("Strange Issuing"))
        return [try issuer.issue(.server(["api.test"]), key: site.leaf.key), issuer]
    }
}
