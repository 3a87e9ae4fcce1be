import FoundationEssentials
import Support

/// A TLS stack that enforces pins by rules of its own.
package struct Client: Hashable, Sendable {
    /// Every client. A new one is a file that declares its rules, and a line here.
    package static let all: [Client] = [
        .generic,
        .apple,
        .android,
        .trustKit,
        .okHttp,
        .curl,
        .alamofire,
        .afNetworking,
        .okHttpLegacy,
    ]

    /// On the heap, so that a verdict holds one word for its client.
    private final class Definition: Sendable {
        let name: String
        let rules: any ClientRules

        init(name: String, rules: any ClientRules) {
            self.name = name
            self.rules = rules
        }
    }

    private let definition: Definition

    init(name: String, rules: any ClientRules) { definition = Definition(name: name, rules: rules) }

    /// Its name in the config, in JSON and in saved pins.
    package var name: String { definition.name }
    package var rules: any ClientRules { definition.rules }
    package var title: String { rules.title }

    /// The instant from which no device enforces a pin set that expires on `day`.
    package func lapse(of day: Day) -> Date { day.start + (rules.expiryLag ?? 0) }

    package static func == (left: Client, right: Client) -> Bool { left.definition === right.definition }
    package func hash(into hasher: inout Hasher) { hasher.combine(name) }
}

extension Client: Codable {
    package init(from decoder: any Decoder) throws {
        let name = try String(from: decoder)
        guard let client = Client.all.first(where: { $0.name == name }) else {
            throw DecodingError.dataCorrupted(.init(codingPath: decoder.codingPath, debugDescription: "no such client"))
        }
        self = client
    }

    package func encode(to encoder: any Encoder) throws { try name.encode(to: encoder) }
}
