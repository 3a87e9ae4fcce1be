import Model
import Support
import Verdicts

/// A key on the path is too short, or can be guessed.
enum WeakKeyRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.flatMap { served in
            served.path.map(\.key).filter(\.isBreakable).map {
                finding(for: $0, at: endpoint.name, addresses: served.addresses)
            }
        }
    }

    static func finding(for key: PublicKey, at endpoint: HostPort, addresses: [String] = []) -> Finding {
        Finding(
            .weakKey, endpoint: endpoint, addresses: addresses, subject: key.pin.base64, cause: key.pin.base64,
            .chain(.weakKey(key)))
    }
}
