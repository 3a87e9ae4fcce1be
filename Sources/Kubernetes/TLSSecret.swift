import Documents
import Renewals
import Support

/// A Kubernetes Secret of type `kubernetes.io/tls`, as a manifest or as kubectl prints it.
package struct TLSSecret {
    package let chain: InputFile
    package let key: InputFile?

    /// Nil if the file is not a Kubernetes manifest.
    package init?(_ file: InputFile) throws(InputError) {
        guard Manifests.looksLikeManifest(file) else { return nil }
        let objects = try Manifests.objects(in: file)
        let secrets = objects.filter {
            $0["kind"]?.text == "Secret" && ($0["stringData"]?["tls.crt"] ?? $0["data"]?["tls.crt"]) != nil
        }
        guard secrets.count <= 1 else { throw secrets[1].error("a second TLS Secret starts here; give one at a time") }
        guard let secret = secrets.first, let chain = try Manifests.member("tls.crt", of: secret) else {
            throw InputError(file: file.name, "holds no Secret with a tls.crt")
        }
        self.chain = chain
        key = try Manifests.member("tls.key", of: secret)
    }
}
