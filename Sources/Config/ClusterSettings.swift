import Documents
import Support

/// `kubernetes`: the cluster whose cert-manager objects are listed.
package struct ClusterSettings: Sendable {
    /// Nil for the cluster that pinwatch runs in.
    package let address: ServiceAddress?
    /// Empty for all.
    package let namespaces: [String]

    /// Nil for `kubernetes: false`.
    init?(in config: Fields, folder: String) throws(InputError) {
        guard let node = config["kubernetes"] else { return nil }
        guard node.entries != nil else {
            guard try config.flag("kubernetes") == true else { return nil }
            address = nil
            namespaces = []
            return
        }
        let fields = try Fields(node, of: "`kubernetes`", keys: ["namespaces", "url"] + ServiceAddress.keys)
        let isElsewhere = (["url"] + ServiceAddress.keys).contains { fields[$0] != nil }
        address = isElsewhere ? try ServiceAddress("url", in: fields, folder: folder) : nil
        namespaces = try fields.items("namespaces").map { item throws(InputError) in
            try item.value("namespaces", "the name of a namespace") {
                $0.wholeMatch(of: compiledOnce(/[a-z0-9-]+/)) == nil ? nil : $0
            }
        }
        guard address?.isProtected != false else { throw node.error("`url` must start with https://") }
    }
}
