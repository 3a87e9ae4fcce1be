import Documents
import Model
import Support
import System

/// The config file as plain values. Paths in it are already taken from the file's own folder.
package struct Config: Sendable {
    package var apps: [AppEntry] = []
    package var endpoints: [EndpointEntry] = []
    package var waivers: [Waiver] = []
    package var compromisedKeys: Set<Pin> = []
    package var caFiles: [String] = []
    package var authorityChanges: [AuthorityChange] = []
    package var savedFiles: [String] = []
    package var centres: [CentreEntry] = []
    package var metricsFile: String?
    package var machines: MachineSettings?
    package var cluster: ClusterSettings?
    package var reports: ReportSettings?
    package var feeds: [FeedEntry] = []
    package var state: String?
    package var channels: [ChannelEntry] = []
    package var daemon: DaemonSettings = DaemonSettings()

    /// Another user may have written it, so nothing is kept beside it.
    package private(set) var isForeign: Bool = false

    /// The config of a run that has no file.
    package init() {}

    package init(_ file: InputFile, channels forms: [ServiceForm]) throws(InputError) {
        let folder = file.name.folder
        let fields = try Fields(
            try YAML.document(in: file), of: "the config",
            keys: [
                "apps", "endpoints", "waivers", "compromised_keys", "ca_files", "ca_changes", "reports", "ct",
                "releases_from", "state", "alerts", "metrics_file", "fleet", "kubernetes",
            ] + DaemonSettings.keys)
        for node in fields.items("apps") {
            let app = try AppEntry(node, folder: folder)
            guard !apps.contains(where: { $0.name == app.name }) else {
                throw node.error("the app \(app.name.quoted) is listed twice")
            }
            apps.append(app)
        }
        for item in fields.items("releases_from") {
            if item.entries == nil {
                savedFiles.append(folder.joining(try item.scalar("releases_from")))
            } else {
                centres.append(try CentreEntry(item, folder: folder))
            }
        }
        machines = try fields["fleet"].map { node throws(InputError) in try MachineSettings(node, folder: folder) }
        guard !isEmpty else {
            throw fields.node.error("the config needs `apps`, with at least one app")
        }
        endpoints = try EndpointEntry.all(fields.items("endpoints"), folder: folder)
        waivers = try fields.items("waivers").map(Config.waiver)
        for node in fields.items("compromised_keys") {
            compromisedKeys.insert(try node.value("compromised_keys", "a base64 SHA-256 pin", Pin.init(pasted:)))
        }
        caFiles = try fields.texts("ca_files").map(folder.joining)
        authorityChanges = try fields.items("ca_changes").map(Config.authorityChange)
        metricsFile = try fields.text("metrics_file").map(folder.joining)
        cluster = try ClusterSettings(in: fields, folder: folder)
        // A state file that lies hidden beside the metrics file stays in use.
        let hidden = metricsFile.map { $0.folder.joining(".\($0.fileName).db") }
        state = try fields.text("state").map(folder.joining) ?? hidden.flatMap { Files.exists($0) ? $0 : nil }
        channels = try ChannelEntry.all(fields.items("alerts"), forms: forms, folder: folder)
        reports = try fields["reports"].map(ReportSettings.init)
        feeds = try fields.items("ct").map { node throws(InputError) in try FeedEntry(node, folder: folder) }
        daemon = try DaemonSettings(fields, folder: folder)
    }

    /// True only of the config of a run that has no file.
    package var isEmpty: Bool { apps.isEmpty && savedFiles.isEmpty && centres.isEmpty && machines == nil }

    /// The same config with no release.
    package var withoutReleases: Config {
        var bare = self
        bare.apps = []
        bare.savedFiles = []
        bare.centres = []
        return bare
    }

    /// The same config with no command and no file to write.
    package var foreign: Config {
        var bare = self
        (bare.isForeign, bare.state, bare.metricsFile, bare.channels) = (true, nil, nil, [])
        for index in endpoints.indices { bare.endpoints[index].endpoint.then = nil }
        return bare
    }

    package var secrets: [Secret] {
        var addresses = centres.map(\.address) + [cluster?.address].compactMap(\.self)
        if case .prometheus(let address) = machines?.source { addresses.append(address) }
        let tokens = addresses.map(\.token) + feeds.map(\.token) + [daemon.token, daemon.writeToken]
        return channels.flatMap(\.secrets.values) + tokens.compactMap(\.self)
    }

    private static func authorityChange(_ node: Node) throws(InputError) -> AuthorityChange {
        let fields = try Fields(node, of: "a CA change", keys: ["date", "leaving", "note"])
        let pins = try fields.items("leaving").map { item throws(InputError) in
            try item.value("leaving", "a base64 SHA-256 pin", Pin.init(pasted:))
        }
        guard let day = try fields.day("date"), !pins.isEmpty else {
            throw node.error("a CA change needs `date` and `leaving`")
        }
        return AuthorityChange(day: day, leaving: Set(pins), note: try fields.text("note") ?? "a key leaves the chain")
    }

    private static func waiver(_ node: Node) throws(InputError) -> Waiver {
        let fields = try Fields(
            node, of: "a waiver", keys: ["code", "host", "app", "release", "reason", "until", "by"])
        var waiver = Waiver(code: try fields.required("code").choice("code"), reason: try fields.requiredText("reason"))
        waiver.host = try fields.text("host").map { Host(typed: $0)?.name ?? $0.lowercased() }
        waiver.person = try fields.text("by")
        waiver.app = try fields.text("app")
        waiver.release = try fields.text("release")
        waiver.until = try fields.day("until")
        return waiver
    }
}
