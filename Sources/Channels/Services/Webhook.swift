import Alerting
import Config
import FoundationEssentials
import Model
import Output
import PKI
import Support
import Transfer

/// A JSON POST with the headers of the Standard Webhooks specification.
package struct Webhook: Channel {
    package static let form: ServiceForm = ServiceForm(
        type: "webhook", secrets: ["url", "secret", "token"], optional: ["max_parts"])

    /// The specification advises bodies under 20 kB.
    private static let mostBytes: Int = 19_900
    private static let usualMostParts: Int = 200

    private let settings: ChannelSettings
    private let url: String
    private let keys: [[UInt8]]
    private let mostParts: Int

    /// Several secrets, with spaces between, give several signatures, for the time in which one is rotated.
    package init(_ settings: ChannelSettings) throws(Failure) {
        self.settings = settings
        url = try settings.url()
        guard let mostParts = settings["max_parts"].map({ Int($0) }) ?? Webhook.usualMostParts, mostParts > 0 else {
            throw .usage("`max_parts` must be a whole number above 0")
        }
        self.mostParts = mostParts
        keys = try (settings["secret"] ?? "").split(separator: " ").map { secret throws(Failure) in
            guard let key = Base64.tolerant(secret.removingPrefix("whsec_") ?? String(secret)), !key.isEmpty else {
                throw .usage("`secret` must be whsec_ and then base64")
            }
            return key
        }
    }

    package func parts(of whole: Message) -> [Message] {
        whole.alert.parts(
            ofBytes: whole.room(Webhook.mostBytes - (whole.link.map { $0.utf8.count + Host.longestName } ?? 0)),
            atMost: mostParts, at: whole.time
        ).map { alert in
            var part = whole
            part.alert = alert
            return part
        }
    }

    package func send(_ message: Message) throws(Undelivered) {
        let body = message.json.compact
        var headers = settings.authorisation
        let timestamp = Int(Date().timeIntervalSince1970)
        headers["webhook-id"] = message.alert.id
        headers["webhook-timestamp"] = String(timestamp)
        if !keys.isEmpty {
            headers["webhook-signature"] = signature(id: message.alert.id, timestamp: timestamp, body: body)
        }
        try HTTPRequest(url, json: body, headers: headers, caFile: settings.caFile).deliver(final: [410])
    }

    package func signature(id: String, timestamp: Int, body: String) -> String {
        keys.map {
            "v1," + Data(Digest.hmacSHA256(Array("\(id).\(timestamp).\(body)".utf8), key: $0)).base64EncodedString()
        }.joined(separator: " ")
    }
}
