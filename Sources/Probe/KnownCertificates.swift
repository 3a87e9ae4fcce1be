import PKI
import Support
import System

/// Certificates that earlier handshakes have parsed, by their bytes. Only the parsing is saved: a server still has to send
/// them, and to prove that it holds the key.
final class KnownCertificates: Sendable {
    /// Each takes about 5 KiB.
    private static let mostKept: Int = 1024
    /// After this many seconds it starts afresh, so that renewed certificates do not fill it.
    private static let lifetime: Double = .hour

    private let state: Locked<(since: Double, byBytes: [[UInt8]: RawCertificate])> = Locked((steadySeconds(), [:]))

    func find(_ der: [UInt8]) -> RawCertificate? { state.withLock { $0.byBytes[der] } }

    func add(_ certificates: ArraySlice<RawCertificate>) {
        let now = steadySeconds()
        state.withLock { state in
            if now - state.since > KnownCertificates.lifetime { state = (now, [:]) }
            for certificate in certificates.reversed()
            where state.byBytes.count < KnownCertificates.mostKept && state.byBytes[certificate.der] == nil {
                state.byBytes[certificate.der] = certificate
            }
        }
    }
}
