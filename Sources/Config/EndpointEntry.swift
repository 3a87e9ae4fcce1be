import Documents
import Model
import Support
import System

/// An endpoint, with the key files that it names still unread.
package struct EndpointEntry: Sendable {
    package var endpoint: Endpoint
    package let backupKeys: [String]
    package let nextKey: String?

    static func all(_ nodes: [Node], folder: String) throws(InputError) -> [EndpointEntry] {
        guard nodes.count <= Limits.endpoints else {
            throw nodes[Limits.endpoints].error("there are more than the limit of \(Limits.endpoints) endpoints")
        }
        var seen: Set<HostPort> = []
        return try nodes.map { node throws(InputError) in
            let entry = try EndpointEntry(node, folder: folder)
            guard seen.insert(entry.endpoint.name).inserted else {
                throw node.error("\(entry.endpoint.name) is listed twice; give all its addresses in one `connect`")
            }
            return entry
        }
    }

    private init(_ node: Node, folder: String) throws(InputError) {
        guard node.text == nil else {
            endpoint = Endpoint(try node.typedHost("endpoints").with())
            backupKeys = []
            nextKey = nil
            return
        }
        let fields = try Fields(
            node, of: "an endpoint",
            keys: [
                "host", "port", "connect", "serves", "samples", "watch", "role", "owner", "why", "runbook",
                "managed_by",
                "authority",
                "renewal",
                "install_to", "then", "wait", "backup_keys", "next_key",
            ])
        let typed = try fields.required("host").typedHost("host")
        let port = try fields.value("port", "a number from 1 to 65535") {
            Int($0).flatMap { (1...65_535).contains($0) ? $0 : nil }
        }
        if let port, let other = typed.port, other != port {
            throw node.error("`host` and `port` give different ports")
        }
        let name = typed.with(defaultPort: port ?? 443)
        endpoint = Endpoint(name)
        for item in fields.items("connect") {
            endpoint.connect.append(try item.typedHost("connect").with(defaultPort: name.port))
        }
        endpoint.serves = try fields.items("serves").map { item throws(InputError) in try item.choice("serves") }
        endpoint.samples =
            try fields.value("samples", "a number from 1 to \(Limits.samples)") {
                Int($0).flatMap { (1...Limits.samples).contains($0) ? $0 : nil }
            } ?? 1
        endpoint.isWatched = try fields.flag("watch") ?? true
        endpoint.owner = try fields.text("owner")
        endpoint.role = try fields.choice("role")
        endpoint.why = try fields.text("why")
        endpoint.runbook = try fields.text("runbook")
        endpoint.managedBy = try fields.text("managed_by")
        endpoint.authority = try fields.choice("authority")
        endpoint.isRenewedByHand = try fields.text("renewal") == "manual"
        endpoint.renewal = endpoint.isRenewedByHand ? nil : try fields.text("renewal").map(folder.joining)
        endpoint.installTo = try fields.text("install_to").map(folder.joining)
        endpoint.then = try fields.text("then")
        endpoint.wait = try fields.span("wait")
        backupKeys = try fields.texts("backup_keys").map(folder.joining)
        nextKey = try fields.text("next_key").map(folder.joining)
    }
}

extension Node {
    func typedHost(_ key: String) throws(InputError) -> TypedHost {
        let text = try scalar(key)
        do { return try TypedHost(text) } catch { throw self.error("`\(key)`: \(error)") }
    }
}
