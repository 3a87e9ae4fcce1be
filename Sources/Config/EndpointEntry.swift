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

    init(_ node: Node, folder: String) throws(InputError) {
        guard node.text == nil else {
            let typed = try node.typedHost("endpoints")
            endpoint = Endpoint(typed.with())
            endpoint.startTLS = typed.startTLS
            backupKeys = []
            nextKey = nil
            return
        }
        let fields = try Fields(
            node, of: "an endpoint",
            keys: [
                "host", "port", "connect", "serves", "samples", "watch", "role", "owner", "why", "runbook",
                "managed_by", "authority", "renewal", "acme_directory", "install_to", "then", "wait", "backup_keys",
                "next_key", "staging", "starttls",
            ])
        let typed = try fields.required("host").typedHost("host")
        let port = try fields.value("port", "a number from 1 to 65535") {
            Int($0).flatMap { HostPort.validPorts.contains($0) ? $0 : nil }
        }
        if let port, let other = typed.port, other != port {
            throw node.error("`host` and `port` give different ports")
        }
        let startTLS: StartTLS? = try fields.choice("starttls") ?? typed.startTLS
        guard startTLS == typed.startTLS ?? startTLS else {
            throw node.error("`host` and `starttls` give different protocols")
        }
        let name =
            port.map { HostPort(typed.host, port: $0) }
            ?? typed.with(defaultPort: startTLS?.usualPort ?? HostPort.httpsPort)
        endpoint = Endpoint(name)
        endpoint.startTLS = startTLS
        for item in fields.items("connect") {
            endpoint.connect.append(try item.typedHost("connect").with(defaultPort: name.port))
        }
        for item in fields.items("staging") {
            endpoint.staging.append(try item.typedHost("staging").with(defaultPort: name.port))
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
        endpoint.managedBy = try fields["managed_by"].map(Provider.init)
        endpoint.authority = try fields.choice("authority")
        endpoint.isRenewedByHand = try fields.texts("renewal") == ["manual"]
        endpoint.renewals = endpoint.isRenewedByHand ? [] : try fields.texts("renewal").map(folder.joining)
        endpoint.installTargets = try fields.items("install_to").map { item throws(InputError) in
            try InstallTarget(item, folder: folder)
        }
        if let twice = endpoint.installTargets.grouped(by: \.path).first(where: { $0.count > 1 }) {
            throw node.error("`install_to` names \(twice[0].path) twice; give each form a path of its own")
        }
        let directory = try fields.value("acme_directory", "a URL or `none`") {
            $0 == "none" || $0.hasPrefix("https://") || $0.hasPrefix("http://") ? $0 : nil
        }
        endpoint.asksForRenewalWindow = directory != "none"
        endpoint.acmeDirectory = directory == "none" ? nil : directory
        endpoint.then = try fields.text("then")
        endpoint.wait = try fields.span("wait")
        var paths: [String] = []
        for item in fields.items("backup_keys") {
            let itemFields = try item.entries.map { _ throws(InputError) in
                try Fields(item, of: "a backup key", keys: ["file", "holder"])
            }
            paths.append(folder.joining(try ((try itemFields?.required("file")) ?? item).scalar("backup_keys")))
            endpoint.keyHolders[paths[paths.count - 1]] = try itemFields?.text("holder")
        }
        backupKeys = paths
        nextKey = try fields.text("next_key").map(folder.joining)
    }
}

extension InstallTarget {
    /// For the forms of one file, a path with an ending names that file, unless it is a folder.
    fileprivate init(_ node: Node, folder: String) throws(InputError) {
        guard node.entries != nil else {
            self.init(folder.joining(try node.scalar("install_to")))
            return
        }
        let fields = try Fields(node, of: "an item of `install_to`", keys: ["path", "format", "key_type"])
        self.init(folder.joining(try fields.requiredText("path")), format: try fields.choice("format") ?? .pair)
        keyType = try fields.choice("key_type")
        isFile =
            format != .pair && !Files.isFolder(path)
            && [".pem", ".crt", ".p12", ".pfx"].contains(where: path.hasSuffix)
    }
}

extension Provider {
    fileprivate init(_ node: Node) throws(InputError) {
        guard node.entries != nil else {
            self.init(try node.scalar("managed_by"))
            return
        }
        let fields = try Fields(node, of: "`managed_by`", keys: ["provider", "key", "product"])
        let name = try fields.requiredText("provider")
        let products = Provider(name).products
        let product = try fields.value("product", listed(products.distinct, limit: products.count, joiner: "or")) {
            text in
            let plain = text.lowercased().filter(\.isLetter)
            return products.first { $0.filter(\.isLetter) == plain }
        }
        let isOwn = try fields.value("key", "own or managed") { ["own": true, "managed": false][$0.lowercased()] }
        self.init(name, product: product, isOwnKey: isOwn ?? false)
    }
}

extension Node {
    func typedHost(_ key: String) throws(InputError) -> TypedHost {
        let text = try scalar(key)
        do { return try TypedHost(text) } catch { throw self.error("`\(key)`: \(error)") }
    }
}
