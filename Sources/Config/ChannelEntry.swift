import Documents
import OSSupport
import PinCore

/// One entry under `alerts`.
package struct ChannelEntry: Sendable {
    package enum Kind: String, CaseIterable, Sendable {
        case webhook, slack, pagerduty, alertmanager, ntfy, email, command, heartbeat

        /// The first secret, if it has any, is required. So is every plain key but `username`.
        fileprivate var keys: (secret: [String], plain: [String]) {
            switch self {
            case .webhook: (["url", "secret", "token"], [])
            case .slack, .heartbeat: (["url"], [])
            case .pagerduty: (["routing_key", "url"], [])
            case .alertmanager, .ntfy: (["url", "token"], [])
            case .email: (["url", "password"], ["from", "to", "username"])
            case .command: ([], ["command"])
            }
        }
    }

    package let kind: Kind
    package let place: Place
    package var route: AlertFilter
    package var secrets: [String: Secret] = [:]
    package var values: [String: [String]] = [:]

    static func all(_ nodes: [Node], folder: String) throws(InputError) -> [ChannelEntry] {
        var entries: [ChannelEntry] = []
        for node in nodes {
            let entry = try ChannelEntry(node, after: entries, folder: folder)
            guard !entries.contains(where: { $0.route.channel == entry.route.channel }) else {
                throw node.error("two channels have one name")
            }
            entries.append(entry)
        }
        return entries
    }

    private init(_ node: Node, after earlier: [ChannelEntry], folder: String) throws(InputError) {
        guard let type = node["type"] else { throw node.error("an alert channel needs `type`") }
        let kind: Kind = try type.choice("type")
        let common = ["type", "name", "min_severity", "match", "remind", "ca_file"]
        let fields = try Fields(
            node, of: "a \(kind) channel", keys: common + kind.keys.plain + kind.keys.secret.flatMap(Secret.keys))
        let twins = earlier.count { $0.kind == kind }
        (self.kind, place) = (kind, node.place)
        route = AlertFilter(channel: try fields.text("name") ?? (twins == 0 ? kind.rawValue : "\(kind)-\(twins + 1)"))
        route.minSeverity = try fields.choice("min_severity") ?? .warning
        if fields["remind"]?.text == "never" {
            route.reminder = nil
        } else if let span = try fields.span("remind") {
            route.reminder = max(1, span)
        }
        if let match = fields["match"] {
            let filter = try Fields(match, of: "`match`", keys: AlertFilter.matchKeys)
            for key in AlertFilter.matchKeys where filter[key] != nil { route.match[key] = try filter.texts(key) }
            if filter["code"] != nil {
                route.match["code"] = try filter.items("code").map { item throws(InputError) in
                    (try item.choice("code") as FindingCode).rawValue
                }
            }
            route.match["host"] = route.match["host"]?.map { Host(typed: $0)?.name ?? $0 }
        }
        for name in kind.keys.secret { secrets[name] = try Secret(name, in: fields, folder: folder) }
        if let needed = kind.keys.secret.first, secrets[needed] == nil { _ = try fields.required(needed) }
        for name in kind.keys.plain {
            values[name] = try fields.texts(name)
            guard name == "username" || values[name] != [] else {
                throw node.error("a \(kind) channel needs `\(name)`")
            }
        }
        // A list is run as it stands, and one string by the shell.
        if let script = fields["command"]?.text { values["command"] = ["/bin/sh", "-c", script] }
        values["ca_file"] = try fields.texts("ca_file").map(folder.joining)
    }
}
