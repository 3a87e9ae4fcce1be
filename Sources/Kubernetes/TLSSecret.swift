import Documents
import Support

/// A Kubernetes Secret of type `kubernetes.io/tls`, as a manifest or as kubectl prints it.
struct TLSSecret {
    let chain: InputFile
    let key: InputFile?

    /// Nil if the file is not a Kubernetes manifest.
    init?(_ file: InputFile) throws(InputError) {
        guard Kubernetes.looksLikeManifest(file) else { return nil }
        let objects = try Kubernetes.objects(in: file)
        let secrets = objects.filter {
            $0["kind"]?.text == "Secret" && ($0["stringData"]?["tls.crt"] ?? $0["data"]?["tls.crt"]) != nil
        }
        guard secrets.count <= 1 else { throw secrets[1].error("a second TLS Secret starts here; give one at a time") }
        guard let secret = secrets.first, let chain = try Kubernetes.member("tls.crt", of: secret) else {
            throw InputError(file: file.name, "holds no Secret with a tls.crt")
        }
        self.chain = chain
        key = try Kubernetes.member("tls.key", of: secret)
    }
}
