import Model
import Support

/// Kubernetes objects, in manifests or as kubectl prints them.
package enum Kubernetes {
    package static func looksLikeManifest(_ file: InputFile) -> Bool {
        ["kind:", "\"kind\""].contains(where: file.mentions)
            && ["apiVersion", "tls.crt", "secretName"].contains(where: file.mentions)
    }

    package static func objects(in file: InputFile) throws(InputError) -> [Node] {
        let isJSON = file.opens(with: "{") && file.mentions("\"kind\"") && !file.mentions("\n---")
        let documents = isJSON ? [try JSONDocument.root(of: file)] : try YAML.documents(in: file)
        return documents.flatMap { $0["items"]?.list ?? [$0] }
    }

    /// One member of a Secret, decoded.
    package static func member(_ name: String, of secret: Node) throws(InputError) -> InputFile? {
        let label = "\(secret.place.file) (\(name))"
        if let text = secret["stringData"]?[name]?.text { return InputFile(name: label, bytes: Array(text.utf8)) }
        guard let node = secret["data"]?[name] else { return nil }
        guard let bytes = node.text.flatMap(Base64.tolerant) else { throw node.error("\(name) is not base64") }
        return bytes.isEmpty ? nil : InputFile(name: label, bytes: bytes)
    }
}
