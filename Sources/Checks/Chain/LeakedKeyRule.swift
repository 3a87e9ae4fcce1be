import Model
import Support
import Verdicts

/// A key on the path is in `compromised_keys`.
enum LeakedKeyRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.flatMap { served in
            served.path.map(\.pin).filter(endpoint.catalog.hasLeaked).map {
                finding(for: $0, at: endpoint.name, addresses: served.addresses)
            }
        }
    }

    static func finding(for pin: Pin, at endpoint: HostPort, addresses: [String] = []) -> Finding {
        Finding(
            .compromisedKey, endpoint: endpoint, addresses: addresses, subject: pin.base64, cause: pin.base64,
            .chain(.leakedKey(pin)))
    }
}
