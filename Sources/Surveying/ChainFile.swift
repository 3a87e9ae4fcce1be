import Kubernetes
import Loading
import Model
import PKI
import Support
import System

/// A chain in a file, a Kubernetes TLS Secret or a provider's JSON, and its key if that is at hand.
package struct ChainFile: Sendable {
    package let name: String
    /// In the order in which a server would send them.
    package let certificates: [Certificate]
    package private(set) var key: KeyFile?
    /// Why a server could not load the files.
    package private(set) var loadErrors: [InputError] = []

    /// `-` is stdin.
    package init(path: String, keyPath: String? = nil, options: Options) throws(InputError) {
        try self.init(
            try Files.read(path), key: try keyPath.map { path throws(InputError) in try Files.read(path) },
            password: options.password)
    }

    package init(_ file: InputFile, key keyFile: InputFile?, password: String?) throws(InputError) {
        let secret = try TLSSecret(file)
        let provided = secret == nil ? try ProviderJSON(file)?.candidates : nil
        guard provided?.count ?? 1 == 1 else {
            throw InputError(file: file.name, "holds \(provided?.count ?? 0) certificates; give one at a time")
        }
        let input = secret?.chain ?? provided?[0] ?? file
        let limit = Limits.certificatesInChainFile
        // PEM can be counted before it is parsed.
        guard input.bytes.ranges(of: "BEGIN CERTIFICATE-".utf8).count <= limit,
            case let material = try KeyMaterial(input, password: password), material.certificates.count <= limit
        else { throw InputError(file: input.name, "has more than the limit of \(limit) certificates") }
        let isPEM = ChainFile.isMeantAsPEM(input)
        // PKCS#7 and PKCS#12 have no order. A PEM file has, and a server sends its first certificate as the leaf.
        if try material.requireCertificates()[0] != material.leafFirst[0], isPEM {
            throw InputError(file: input.name, "starts with a CA's certificate, and a server needs the leaf first")
        }
        name = input.name
        certificates = material.leafFirst
        key = material.privateKey == nil ? nil : material.keyFile
        // No server loads what a provider prints.
        if isPEM, provided == nil, let error = ServerPEM.problem(loading: certificates, from: input) {
            loadErrors.append(error)
        }
        if let given = keyFile ?? secret?.key { try readKey(try TLSSecret(given)?.key ?? given, password: password) }
    }

    /// One of the candidates of a `ProviderJSON`.
    package init(provided file: InputFile, key: InputFile?, password: String?) throws(InputError) {
        try self.init(file, key: nil, password: password)
        loadErrors = []
        if let key { try readKey(key, password: password) }
    }

    package var leaf: Certificate { certificates[0] }

    package func chain(from builder: ChainBuilder) throws(InputError) -> Chain {
        do { return try builder.chain(from: certificates.map(\.der)) } catch {
            throw InputError(file: name, error.description)
        }
    }

    private mutating func readKey(_ file: InputFile, password: String?) throws(InputError) {
        let material = try KeyMaterial(file, password: password)
        guard material.privateKey != nil || material.certificates.isEmpty else {
            throw InputError(file: file.name, "holds a certificate, but no key")
        }
        key = material.keyFile
        if material.privateKey == nil {
            loadErrors.append(InputError(file: file.name, "It holds a public key or a request, and no private key."))
        } else if ChainFile.isMeantAsPEM(file),
            let error = ServerPEM.problem(loadingKeyFrom: file, password: password)
        {
            loadErrors.append(error)
        }
    }

    /// DER, PKCS#7 and PKCS#12 are for servers that read those.
    private static func isMeantAsPEM(_ file: InputFile) -> Bool {
        !KeyMaterial.looksLikeDER(file) && !file.mentions("BEGIN PKCS7")
    }
}
