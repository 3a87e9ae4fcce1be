import Documents
import Model
import Support
import System

/// One entry under `alerts`.
package struct ChannelEntry: Sendable {
    package let form: ServiceForm
    package let place: Place
    package var filter: AlertFilter
    private(set) var secrets: [String: Secret] = [:]
    private var values: [String: [String]] = [:]

    /// One for each of its queues. Nil stands for a channel that has no recipients.
    package var recipients: [String?] { form.recipients.flatMap { values[$0]?.distinct } ?? [nil] }

    /// With its secrets fetched.
    package func values(for recipient: String?, environment: [String: String]) throws(InputError) -> [String: [String]]
    {
        var all = values
        for (name, secret) in secrets { all[name] = [try secret.value(environment: environment)] }
        if let key = form.recipients, let recipient { all[key] = [recipient] }
        return all
    }

    static func all(_ nodes: [Node], forms: [ServiceForm], folder: String) throws(InputError) -> [ChannelEntry] {
        var entries: [ChannelEntry] = []
        for node in nodes {
            let entry = try ChannelEntry(node, after: entries, forms: forms, folder: folder)
            guard !entries.contains(where: { $0.filter.channel == entry.filter.channel }) else {
                throw node.error("two channels have one name")
            }
            entries.append(entry)
        }
        return entries
    }

    private init(_ node: Node, after earlier: [ChannelEntry], forms: [ServiceForm], folder: String) throws(InputError) {
        guard let type = node["type"] else { throw node.error("an alert channel needs `type`") }
        let form = try type.choice("type", among: forms, named: \.type)
        self.form = form
        let common = ["type", "name", "min_severity", "match", "remind", "ca_file"]
        let fields = try Fields(
            node, of: "a \(form.type) channel",
            keys: common + form.required + form.optional + form.secrets.flatMap(Secret.keys))
        let ofSameType = earlier.count { $0.form.type == form.type }
        place = node.place
        filter = AlertFilter(
            channel: try fields.text("name") ?? (ofSameType == 0 ? form.type : "\(form.type)-\(ofSameType + 1)"))
        filter.minSeverity = try fields.choice("min_severity") ?? .warning
        if fields["remind"]?.text == "never" {
            filter.reminder = nil
        } else if let span = try fields.span("remind") {
            filter.reminder = max(1, span)
        }
        if let match = fields["match"] {
            let wanted = try Fields(match, of: "`match`", keys: AlertFilter.matchKeys)
            for key in AlertFilter.matchKeys where wanted[key] != nil { filter.match[key] = try wanted.texts(key) }
            if wanted["code"] != nil {
                filter.match["code"] = try wanted.items("code").map { item throws(InputError) in
                    (try item.choice("code") as FindingCode).rawValue
                }
            }
            if wanted["state"] != nil {
                filter.match["state"] = try wanted.items("state").map { item throws(InputError) in
                    (try item.choice("state") as AlertState).rawValue
                }
            }
            filter.match["host"] = filter.match["host"]?.map { Host(typed: $0)?.name ?? $0 }
        }
        for name in form.secrets { secrets[name] = try Secret(name, in: fields, folder: folder) }
        if let needed = form.secrets.first, secrets[needed] == nil { _ = try fields.required(needed) }
        for name in form.required + form.optional {
            values[name] = try fields.texts(name)
            guard form.optional.contains(name) || values[name] != [] else {
                throw node.error("a \(form.type) channel needs `\(name)`")
            }
        }
        if let key = form.command, let script = fields[key]?.text { values[key] = ["/bin/sh", "-c", script] }
        values["ca_file"] = try fields.texts("ca_file").map(folder.joining)
    }
}
