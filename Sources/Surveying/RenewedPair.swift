import Model
import PKI
import Renewals
import Support
import System

/// The renewed files, read once, so that what is judged is what is installed.
package struct RenewedPair {
    package let chain: Chain
    package let key: KeyFile
    /// What to install.
    package let bytes: PairBytes
    /// Why a server could not load the client's own files.
    package let loadErrors: [InputError]

    package init(_ call: HookCall, builder: ChainBuilder) throws(InputError) {
        let chainFile = try Files.read(call.chain)
        let keyFile = try Files.read(call.key)
        let renewed = try KeyMaterial(chainFile).requireCertificates()
        var certificates = renewed
        if certificates.count == 1, let issuer = call.issuer, Files.exists(issuer) {
            certificates += try KeyMaterial(try Files.read(issuer)).certificates
        }
        key = try KeyMaterial(keyFile).keyFile
        guard key.isPrivate else { throw InputError(file: call.key, "holds no private key") }
        do { chain = try builder.chain(from: certificates.map(\.der)) } catch {
            throw InputError(file: call.chain, error.description)
        }
        let chainError = ServerPEM.problem(loading: renewed, from: chainFile)
        let keyError = ServerPEM.problem(loadingKeyFrom: keyFile)
        loadErrors = [(chainError, chainFile), (keyError, keyFile)].compactMap {
            KeyMaterial.looksLikeDER($1) ? nil : $0
        }
        // Anything but plain PEM certificates is written afresh, so that no key ends up in a file that all may read.
        let isPlain =
            chainError == nil && chainFile.bytes.starts(with: "-----BEGIN CERT".utf8)
            && chainFile.bytes.ranges(of: "-----BEGIN".utf8).count == certificates.count
            && !chainFile.mentions("PRIVATE KEY")
        bytes = PairBytes(
            certificates, chain: isPlain ? chainFile.bytes : nil,
            key: keyError == nil ? keyFile.bytes : try ServerPEM.rewrittenKey(in: keyFile))
    }
}
