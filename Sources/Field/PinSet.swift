import FoundationEssentials
import Model
import PKI
import PinReading
import Support
import Transfer
import Verdicts

/// The pins that an app fetches, in a signed envelope.
package struct PinSet: Codable, Equatable, Sendable {
    package let version: Int
    package let notAfter: String
    /// Empty is the kill switch.
    package let pins: [String: [String]]

    private static var encoder: JSONEncoder {
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        return encoder
    }

    private struct Envelope: Codable {
        let payload: Data
        let signature: Data
    }

    package init(version: Int, notAfter: Date, pins: [String: [String]]) {
        self.version = version
        self.notAfter = notAfter.iso
        self.pins = pins
    }

    /// Throws why an app would not take it, whatever its version and date. The payload is read only once its
    /// signature holds.
    package init(signed bytes: [UInt8], key: SigningKey) throws(Failure) {
        guard let envelope = try? JSONDecoder().decode(Envelope.self, from: Data(bytes)) else {
            throw .usage("it is not JSON with a base64 payload and signature")
        }
        guard key.verifies(Array(envelope.signature), of: Array(envelope.payload)) else {
            throw .usage("its signature is wrong")
        }
        guard let set = try? JSONDecoder().decode(PinSet.self, from: envelope.payload),
            !set.notAfter.contains("."), (try? Date(set.notAfter, strategy: .iso8601)) != nil,
            Date(iso: set.notAfter) != nil
        else { throw .usage("its payload lacks an integer version, pins by host, or a notAfter without fractions") }
        self = set
    }

    /// Blocks. No message holds the URL.
    package static func fetch(_ url: String, key: InputFile, caFile: String?, timeout: Double) -> RemoteSet {
        var request = HTTPRequest(url, caFile: caFile)
        request.timeout = timeout
        let reply: HTTPRequest.Reply
        do { reply = try request.send() } catch { return .unavailable(error.description) }
        guard reply.isSuccess else { return .unavailable("the server answered \(reply.status)") }
        do { return .signed(try PinSet(signed: reply.body, key: try SigningKey(key, needsPrivate: false))) } catch {
            return .refused("\(error)")
        }
    }

    /// For the state file, which holds only sets whose signature was checked.
    package init?(stored text: String) {
        guard let set = try? JSONDecoder().decode(PinSet.self, from: Data(text.utf8)) else { return nil }
        self = set
    }

    package var stored: String { String(decoding: (try? PinSet.encoder.encode(self)) ?? Data(), as: UTF8.self) }
    package var end: Date { Date(iso: notAfter) ?? .distantPast }

    /// Why an app that has `current` would keep that instead.
    package func refusal(current: Int?, at time: Date) -> String? {
        if let current, version <= current { return "its version \(version) is not above \(current)" }
        return end > time ? nil : "it ran out at \(notAfter)"
    }

    package func signed(with key: SigningKey) throws -> String {
        let encoder = PinSet.encoder
        let payload = try encoder.encode(self)
        return String(
            decoding: try encoder.encode(
                Envelope(payload: payload, signature: Data(try key.signature(of: Array(payload))))), as: UTF8.self)
            + "\n"
    }

    /// What a device enforces once it has taken the set: any of a host's pins, at any level.
    package func source(named name: String) -> PinSource {
        var draft = SourceDraft(file: name, client: .generic)
        draft.origin = .remoteSet
        for (host, texts) in pins.sorted(by: { $0.key < $1.key }) {
            var policy = Policy(
                pattern: draft.pattern(host, includeSubdomains: false, at: Place(name)), place: Place(name))
            policy.pins = texts.compactMap { draft.pin($0, level: .any, at: Place(name), host: policy.pattern.written) }
            policy.lists = [.any]
            draft.add(policy)
        }
        return draft.finish()
    }
}

/// What a release's URL gave.
package enum RemoteSet: Equatable, Sendable {
    case signed(PinSet)
    case refused(String)
    case unavailable(String)
}
