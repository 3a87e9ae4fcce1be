import Config
import Documents
import Model
import Renewals
import Servers
import Support
import System
import Transfer

/// Reads objects from a Kubernetes API server. Its work blocks.
package struct ClusterAPI: Sendable {
    private struct Resource {
        let kind: String
        let version: String
        let plural: String
        var isNamespaced: Bool = true
        /// Every cluster has it, so it is no answer that it is not found.
        var isBuiltIn: Bool = false
    }

    private static let resources: [Resource] = [
        Resource(kind: "Ingress", version: "networking.k8s.io/v1", plural: "ingresses", isBuiltIn: true),
        Resource(kind: "Certificate", version: "cert-manager.io/v1", plural: "certificates"),
        Resource(kind: "Issuer", version: "cert-manager.io/v1", plural: "issuers"),
        Resource(kind: "ClusterIssuer", version: "cert-manager.io/v1", plural: "clusterissuers", isNamespaced: false),
        Resource(kind: "Gateway", version: "gateway.networking.k8s.io/v1", plural: "gateways"),
        Resource(kind: "ListenerSet", version: "gateway.networking.k8s.io/v1", plural: "listenersets"),
    ]
    private static let accountFolder: String = "/var/run/secrets/kubernetes.io/serviceaccount"
    private static let pageSize: Int = 250

    private let settings: ClusterSettings
    private let environment: [String: String]
    private let timeout: Double

    package init(_ settings: ClusterSettings, environment: [String: String], timeout: Double) {
        self.settings = settings
        self.environment = environment
        self.timeout = timeout
    }

    /// All that bear on renewals, except Secrets.
    func objects() throws(InputError) -> [Node] {
        var all: [Node] = []
        for resource in ClusterAPI.resources {
            let places =
                settings.namespaces.isEmpty
                ? [""] : resource.isNamespaced ? settings.namespaces.map { "/namespaces/" + $0 } : []
            for place in places {
                all += try list(resource, at: "/apis/\(resource.version)\(place)/\(resource.plural)")
            }
        }
        return all
    }

    /// Nil if there is none, or if this account may not read it.
    func secret(_ name: ObjectName) throws(InputError) -> Node? {
        guard name.name.wholeMatch(of: compiledOnce(/[a-z0-9][a-z0-9.-]*/)) != nil else { return nil }
        let path = "/api/v1/namespaces/\(name.namespace ?? "default")/secrets/\(name.name)"
        return try get(path, absentIf: [403, 404]).map { $0.placed(at: Place(name.description)) }
    }

    /// Whether it is being deleted.
    package func isTerminating(namespace: String) throws(InputError) -> Bool {
        guard namespace.wholeMatch(of: compiledOnce(/[a-z0-9-]+/)) != nil else { return false }
        return try get("/api/v1/namespaces/\(namespace)", absentIf: [404])?["metadata"]?["deletionTimestamp"] != nil
    }

    private func list(_ resource: Resource, at path: String) throws(InputError) -> [Node] {
        var items: [Node] = []
        var query = ["limit": String(ClusterAPI.pageSize)]
        repeat {
            guard let page = try get(path, query: query, absentIf: resource.isBuiltIn || !items.isEmpty ? [] : [404])
            else { return [] }
            guard page["kind"]?.text == resource.kind + "List" else {
                throw failure(path, "its answer is no list of them")
            }
            items += page["items"]?.list ?? []
            guard items.count <= Limits.clusterObjects else {
                throw failure(path, "there are more than the limit of \(Limits.clusterObjects)")
            }
            query["continue"] = page["metadata"]?["continue"]?.text.flatMap { $0.isEmpty ? nil : $0 }
        } while query["continue"] != nil
        // The items of a built-in kind do not say what they are.
        return items.map { item in
            let whole = item.setting("kind", to: resource.kind)
            return whole.placed(at: Place(whole.objectName.description))
        }
    }

    private func get(_ path: String, query: [String: String] = [:], absentIf statuses: [Int]) throws(InputError)
        -> Node?
    {
        do {
            let reply = try send(path, query: query)
            guard !statuses.contains(reply.status) else { return nil }
            return try JSONDocument.root(of: InputFile(name: "its answer", bytes: try reply.requireSuccess()))
        } catch {
            throw failure(path, "\(error)")
        }
    }

    /// The kubelet replaces the account's token every hour, so it is read each time.
    private func send(_ path: String, query: [String: String]) throws -> HTTPRequest.Reply {
        if let address = settings.address {
            return try address.get(path, query: query, timeout: timeout, environment: environment)
        }
        guard let host = environment["KUBERNETES_SERVICE_HOST"].flatMap(Host.init(typed:)) else {
            throw Failure.usage("pinwatch is not in a Pod; give `kubernetes` a `url` and a `token_file`")
        }
        let server = HostPort(
            host, port: environment["KUBERNETES_SERVICE_PORT"].flatMap { Int($0) } ?? HostPort.httpsPort)
        let folder = ServerMachine(environment: environment).path(ClusterAPI.accountFolder)
        return try HTTPRequest.get(
            "https://\(server)\(path)", query: query, token: try Files.read(folder.joining("token")).text().trimmed,
            caFile: folder.joining("ca.crt"), timeout: timeout)
    }

    private func failure(_ path: String, _ cause: String) -> InputError {
        InputError(.cluster, "\(path) could not be read: \(cause)")
    }
}
