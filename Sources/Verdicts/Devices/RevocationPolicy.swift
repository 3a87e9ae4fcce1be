import Model
import Support

/// What phones make of a revoked leaf and of a stapled OCSP answer. Android fetches nothing, and is strict with a staple.
/// iOS passes over a staple that is no use, and learns of a public CA's revocations from Apple.
struct RevocationPolicy {
    let platforms: [Platform]
    /// Nil for a release that is judged as a whole.
    let device: DeviceLimits?

    func refusal(of chain: Chain, from server: ServerTraits) -> ClientResult? {
        if let staple = server.staple, device?.demandsGoodStaple ?? platforms.contains(.android) {
            return switch staple {
            case .revoked:
                .refused(.revoked, stage: .device, "The server staples the CA's word that its certificate is revoked.")
            case .expired(let end):
                .refused(
                    .badStaple, stage: .device,
                    "The stapled OCSP answer ran out on \(end.day). Android refuses that, while browsers work.")
            case .unusable(let cause):
                .refused(
                    .badStaple, stage: .device,
                    "The stapled OCSP answer \(cause). Android refuses that, while browsers may work.")
            }
        }
        guard (device.map { [$0.platform] } ?? platforms).contains(.ios),
            server.staple?.revocation != nil || (server.isRevoked && chain.isPublic)
        else { return nil }
        var result = ClientResult.refused(.revoked, stage: .device, "The CA has revoked the certificate.")
        result.assumption =
            server.staple?.revocation == nil ? "Apple is taken to have passed the revocation on to its devices." : nil
        return result
    }
}
