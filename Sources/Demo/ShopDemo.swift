import Channels
import Checks
import FoundationEssentials
import Lab
import Loading
import Model
import Monitor
import Output
import State
import Support
import System
import Wording

/// The shop's fleet, running, with a made-up past and made-up reports of its machines. What it serves is probed for real.
package final class ShopDemo: Sendable {
    package let loaded: LoadedConfig
    package let writeToken: String
    private let servers: [LabServer]

    package init(in folder: String) async throws {
        let shop = try Shop()
        servers = try shop.sites.map { try LabServer($0.chains[0]) }
        // With no environment there is no proxy, so nothing leaves this machine.
        var options = Options(environment: [:], channelForms: serviceForms)
        options.config = try shop.write(to: folder, addresses: servers.map(\.address))
        writeToken = try Files.read(folder.joining("write.token")).text().trimmed
        loaded = try LoadedConfig(options)
        try ShopDemo.writeReports(of: shop, to: folder.joining("machines"))
        let state = try StateFile(path: loaded.state.path)
        try state.transaction { () throws(InputError) in try state.record(ShopPast(shop).entries) }
        // One look before the last change, so that there is something to acknowledge.
        _ = try await Check(loaded).run()
        for (server, site) in zip(servers, shop.sites) { try server.serve(site.chains[site.chains.count - 1]) }
    }

    private static func writeReports(of shop: Shop, to folder: String) throws {
        try Files.makeFolder(folder)
        for name in Shop.machines {
            var report = MachineReport(name: name, hostname: name, lastSeen: Date(), interval: 300)
            for site in shop.sites where site.machine == name {
                guard let endpoint = Host(canonical: site.host).map({ HostPort($0) }) else { continue }
                let keepsKey = site.hasLeafPins && !["upload", "search"].contains(site.label)
                report.renewals.append(
                    MachineReport.Renewal(
                        endpoint: endpoint, client: "certbot", name: site.host, nextKey: keepsKey ? "same" : "new",
                        guarding: site.label == "upload" ? .unguarded : .guarded, pin: site.pin.base64,
                        due: site.issued + 60 * .day,
                        notAfter: site.issued + 90 * .day))
                report.problems += findings(of: site, at: endpoint).map { MachineReport.Problem($0, source: .files) }
            }
            var metrics = Metrics()
            metrics.add(report.families)
            try Files.write(Array(metrics.text.utf8), to: folder.joining(name + ".prom"))
        }
    }

    private static func findings(of site: Shop.Site, at endpoint: HostPort) -> [Finding] {
        switch site.label {
        case "search":
            var hold = Finding(
                .renewalBlocked, endpoint: endpoint, "A renewal for \(site.host) was held back.",
                detail: "All three apps would be locked out.",
                fix: "Run `pinwatch rollback \(site.host)`. It needs no CA, and puts the pinned key back.")
            hold.deadline = site.issued + 90 * .day
            return [hold]
        case "upload":
            return ["shop-android", "shop-ios", "courier"].map { app in
                Finding(
                    .renewalWillRekey, severity: .warning, endpoint: endpoint,
                    release: ReleaseInfo(app: app, version: ReleaseInfo.soleVersion, share: 100),
                    "The next renewal by certbot brings a key that all three apps refuse.",
                    detail: "reuse_key is not set.",
                    fix: "Run `pinwatch guard \(site.host) --apply`.")
            }
        default:
            return []
        }
    }
}
