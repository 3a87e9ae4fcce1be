import Support

/// Names one object of a Kubernetes cluster.
package struct ObjectName: Hashable, Sendable, CustomStringConvertible {
    /// Istio has a `gateway` too, so these go by their full names.
    private static let resources: [String: String] = [
        "Gateway": "gateways.gateway.networking.k8s.io", "ListenerSet": "listenersets.gateway.networking.k8s.io",
    ]

    package let kind: String
    /// Nil if a manifest leaves it to kubectl.
    package let namespace: String?
    package let name: String

    package init(_ kind: String, _ name: String, in namespace: String?) {
        self.kind = kind
        self.name = name
        self.namespace = namespace
    }

    /// Another object in the same namespace.
    package func sibling(_ kind: String, _ name: String) -> ObjectName { ObjectName(kind, name, in: namespace) }

    /// `Secret shop/api-tls`.
    package var description: String { "\(kind) \(namespace.map { $0 + "/" } ?? "")\(name)" }

    /// A kubectl command for it, in backquotes.
    package func command(_ verb: String, _ arguments: String...) -> String {
        let resource = ObjectName.resources[kind] ?? kind.lowercased()
        let words = ["kubectl", verb, resource, name] + (namespace.map { ["-n", $0] } ?? []) + arguments
        return "`\(words.map(\.shellWord).joined(separator: " "))`"
    }
}
