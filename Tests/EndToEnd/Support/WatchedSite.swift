import Lab
import Testing

@testable import Samples

/// A suite whose site is served, watched with a state file, and tells a webhook.
protocol WatchedSite {
    var site: Site { get }
    var server: LabServer { get }
    var receiver: Receiver { get }
}

extension WatchedSite {
    func configure(apps: String? = nil, _ rest: String = "") throws {
        let common =
            "state: state.db\ninterval: 1s\nendpoints: [{ host: api.test, connect: [\"\(server.address)\"] }]\n"
        try site.configure(apps: apps, common + "alerts: [{ type: webhook, url: \"\(receiver.url)/hook\" }]\n" + rest)
    }
}

/// A site, a server that sends its chain, and a receiver.
struct UsualSetUp {
    let site: Site
    let server: LabServer
    let receiver: Receiver

    init() throws {
        site = try Site()
        server = try LabServer(site.chain)
        receiver = try Receiver(in: site.scratch)
    }
}

/// A suite that needs no other server or receiver than the usual ones.
protocol UsualWatchedSite: WatchedSite {
    var setUp: UsualSetUp { get }
}

extension UsualWatchedSite {
    var site: Site { setUp.site }
    var server: LabServer { setUp.server }
    var receiver: Receiver { setUp.receiver }
}
