import Documents
import Model
import Support

/// Kubernetes objects, in manifests or as kubectl prints them.
package enum Manifests {
    package static func looksLikeManifest(_ file: InputFile) -> Bool {
        ["kind:", "\"kind\""].contains(where: file.mentions)
            && ["apiVersion", "tls.crt", "secretName"].contains(where: file.mentions)
    }

    package static func objects(in file: InputFile) throws(InputError) -> [Node] {
        let isJSON = file.opens(with: "{") && file.mentions("\"kind\"") && !file.mentions("\n---")
        let documents = isJSON ? [try JSONDocument.root(of: file)] : try YAML.documents(in: file)
        return documents.flatMap { $0["items"]?.list ?? [$0] }
    }

    /// Whether a Secret has this member, be it empty.
    package static func has(_ name: String, in secret: Node) -> Bool {
        ["stringData", "data"].contains { secret[$0]?.entries?.contains { $0.key == name } == true }
    }

    /// One member of a Secret, decoded. Nil if it is absent or empty.
    package static func member(_ name: String, of secret: Node) throws(InputError) -> InputFile? {
        let label = "\(secret.place.file) (\(name))"
        if let text = secret["stringData"]?[name]?.text {
            return text.isEmpty ? nil : InputFile(name: label, bytes: Array(text.utf8))
        }
        guard let node = secret["data"]?[name], node.text != "" else { return nil }
        guard let bytes = node.text.flatMap(Base64.tolerant) else { throw node.error("\(name) is not base64") }
        return bytes.isEmpty ? nil : InputFile(name: label, bytes: bytes)
    }
}

/// Of a Kubernetes object.
extension Node {
    package var objectName: ObjectName {
        ObjectName(
            self["kind"]?.text ?? "", self["metadata"]?["name"]?.text ?? "", in: self["metadata"]?["namespace"]?.text)
    }

    package func annotation(_ key: String) -> Node? { self["metadata"]?["annotations"]?[key] }
    package func label(_ key: String) -> String? { self["metadata"]?["labels"]?[key]?.text }

    /// The object whose controller writes this one.
    package var owner: ObjectName? {
        let owners = self["metadata"]?["ownerReferences"]?.list ?? []
        guard let owner = owners.first(where: { $0["controller"]?.text == "true" }) ?? owners.first,
            let kind = owner["kind"]?.text, let name = owner["name"]?.text
        else { return nil }
        return objectName.sibling(kind, name)
    }
}
