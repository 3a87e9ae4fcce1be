import Lab
import Testing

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
