import OSSupport
import PKI
import PinCore
import Renewals

/// The renewed files, read once, so that what is judged is what is installed.
struct RenewedPair {
    let chain: Chain
    let key: KeyFile
    let chainBytes: [UInt8]
    let keyBytes: [UInt8]

    init(_ call: HookCall, builder: ChainBuilder) throws {
        let (chainFile, keyFile) = (try Files.read(call.chain), try Files.read(call.key))
        var certificates = try KeyMaterial(chainFile).requireCertificates()
        var bytes = chainFile.bytes
        if certificates.count == 1, let issuer = call.issuer, Files.exists(issuer) {
            certificates += try KeyMaterial(try Files.read(issuer)).certificates
        }
        // Anything but plain PEM certificates is written afresh, so that no key ends up in a file that all may read.
        if !bytes.starts(with: "-----BEGIN CERT".utf8) || bytes.contains("PRIVATE KEY".utf8)
            || bytes.ranges(of: "-----BEGIN".utf8).count != certificates.count
        {
            bytes = Array(certificates.map(\.pem).joined().utf8)
        }
        key = try KeyMaterial(keyFile).keyFile
        guard key.isPrivate else { throw InputError(file: call.key, "holds no private key") }
        do { chain = try builder.chain(from: certificates.map(\.der)) } catch {
            throw InputError(file: call.chain, error.description)
        }
        (chainBytes, keyBytes) = (bytes, keyFile.bytes)
    }
}
