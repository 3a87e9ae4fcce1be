import Checks
import FoundationEssentials
import Model
import Support

/// The state file holds a finding in words, so that facts are no stored format. A new key must be optional.
extension Finding: Codable {
    private enum Key: String, CodingKey {
        case code, severity, host, port, addresses, addressCount, group, place, since, deadline, change, obstacle
        case command, subject, cause, waiver, owner, runbook, machine, isHeldBack, isSeenHarmless, fixBy
        case release = "audience"
    }

    package init(from decoder: any Decoder) throws {
        let stored = try decoder.container(keyedBy: Key.self)
        func need<Value: Decodable>(_ key: Key) throws -> Value { try stored.decode(Value.self, forKey: key) }
        func read<Value: Decodable>(_ key: Key) throws -> Value? { try stored.decodeIfPresent(Value.self, forKey: key) }
        self.init(
            try need(.code), severity: try read(.severity), addresses: try need(.addresses),
            release: try read(.release),
            place: try read(.place), subject: try need(.subject), cause: try read(.cause),
            .worded(try Words(from: decoder)))
        (host, port, addressCount, group) = try (read(.host), read(.port), read(.addressCount), read(.group))
        (since, deadline, fixBy, change) = try (read(.since), read(.deadline), read(.fixBy), read(.change))
        (obstacle, command, waiver) = try (read(.obstacle), read(.command), read(.waiver))
        (owner, runbook, machine) = try (read(.owner), read(.runbook), read(.machine))
        (isHeldBack, isSeenHarmless) = try (read(.isHeldBack) ?? false, read(.isSeenHarmless) ?? false)
    }

    package func encode(to encoder: any Encoder) throws {
        try words.encode(to: encoder)
        var stored = encoder.container(keyedBy: Key.self)
        let members: KeyValuePairs<Key, (any Encodable)?> = [
            .code: code, .severity: severity, .host: host, .port: port, .addresses: addresses,
            .addressCount: addressCount, .release: release, .group: group, .place: place, .since: since,
            .deadline: deadline, .fixBy: fixBy, .change: change, .obstacle: obstacle, .command: command,
            .subject: subject, .cause: cause, .waiver: waiver, .owner: owner, .runbook: runbook, .machine: machine,
            .isHeldBack: isHeldBack, .isSeenHarmless: isSeenHarmless,
        ]
        for case (let key, let value?) in members { try stored.encode(value, forKey: key) }
    }
}
