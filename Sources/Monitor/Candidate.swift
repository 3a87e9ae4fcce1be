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
