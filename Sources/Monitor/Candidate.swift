import Documents
import FoundationEssentials
import OSSupport
import PKI
import PinCore

/// A chain about to be deployed, and its key if that is at hand.
package struct Candidate: Sendable {
    package let file: String
    /// In the order in which a server would send them.
    package let certificates: [Certificate]
    package var key: KeyFile?

    package var leaf: Certificate { certificates[0] }

    /// Reads a certificate file or a Kubernetes TLS Secret; `-` is stdin.
    package init(path: String, keyPath: String? = nil, options: Options) throws(InputError) {
        var input = try Files.read(path)
        var keyInput = try keyPath.map { path throws(InputError) in try Files.read(path) }
        if let secret = try TLSSecret(input) { (input, keyInput) = (secret.chain, keyInput ?? secret.key) }
        let material = try KeyMaterial(input, password: options.password)
        // PKCS#7 and PKCS#12 have no order. A PEM file has, and a server sends its first certificate as the leaf.
        if try material.requireCertificates()[0] != material.leafFirst[0],
            input.bytes.asText?.contains("BEGIN CERTIFICATE") == true
        {
            throw InputError(file: input.name, "starts with a CA's certificate, and a server needs the leaf first")
        }
        file = input.name
        certificates = material.leafFirst
        key = material.privateKey == nil ? nil : material.keyFile
        guard let keyInput else { return }
        let given = (try TLSSecret(keyInput))?.key ?? keyInput
        let keyMaterial = try KeyMaterial(given, password: options.password)
        guard keyMaterial.privateKey != nil || keyMaterial.certificates.isEmpty else {
            throw InputError(file: given.name, "holds a certificate, but no key")
        }
        key = keyMaterial.keyFile
    }

    func chain(from builder: ChainBuilder) throws(InputError) -> Chain {
        do { return try builder.chain(from: certificates.map(\.der)) } catch {
            throw InputError(file: file, error.description)
        }
    }
}

/// A Kubernetes Secret of type `kubernetes.io/tls`, as a manifest or as kubectl prints it.
private struct TLSSecret {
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
