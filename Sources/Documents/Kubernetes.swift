import PinCore

/// Kubernetes objects, in manifests or as kubectl prints them.
package enum Kubernetes {
    package static func looksLikeManifest(_ file: InputFile) -> Bool {
        guard let text = file.bytes.asUTF8 else { return false }
        return ["kind:", "\"kind\""].contains { text.contains($0.utf8) }
            && ["apiVersion", "tls.crt", "secretName"].contains { text.contains($0.utf8) }
    }

    package static func objects(in file: InputFile) throws(InputError) -> [Node] {
        try YAML.documents(in: file).flatMap { $0["items"]?.list ?? [$0] }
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
