import FoundationEssentials
import PinCore
import Transfer

/// An alert, already put into words.
package struct Message: Sendable {
    package let alert: Alert
    package let title: String
    package let text: String
    package let json: JSON

    package init(_ alert: Alert, title: String, text: String, json: JSON) {
        self.alert = alert
        self.title = title
        self.text = text
        self.json = json
    }

    /// The text, cut to `limit` bytes with a note if it is longer.
    func text(limit: Int) -> String {
        text.utf8.count <= limit
            ? text : text.pieces(ofBytes: limit - 50)[0] + "\n... Run `pinwatch check` for the rest."
    }
}

/// Why a message did not arrive. It never holds a URL or a secret.
package struct Undelivered: Error, Sendable {
    package let cause: String
    /// Sending it again cannot help.
    package let isFinal: Bool
    package let retryAfter: Double?

    package init(cause: String, isFinal: Bool = false, retryAfter: Double? = nil) {
        self.cause = cause
        self.isFinal = isFinal
        self.retryAfter = retryAfter
    }
}

/// A channel's values from the config, with its secrets fetched.
package struct ChannelSettings: Sendable {
    package let values: [String: [String]]
    /// Seconds between two looks at an endpoint.
    package let interval: Double
    package let environment: [String: String]

    package init(values: [String: [String]], interval: Double, environment: [String: String]) {
        self.values = values
        self.interval = interval
        self.environment = environment
    }

    subscript(key: String) -> String? { values[key]?.first }

    var caFile: String? { self["ca_file"] ?? environment["SSL_CERT_FILE"] }
    var authorisation: [String: String] { self["token"].map { ["Authorization": "Bearer " + $0] } ?? [:] }

    func url(schemes: [String] = ["https", "http"], default fallback: String = "") throws(Failure) -> String {
        let url = self["url"] ?? fallback
        guard let parts = URLComponents(string: url), schemes.contains(parts.scheme?.lowercased() ?? ""),
            parts.host?.isEmpty == false
        else {
            throw .usage("`url` must start with \(listed(schemes.map { $0 + "://" }, joiner: "or")) and name a host")
        }
        return url
    }
}

package protocol Channel: Sendable {
    init(_ settings: ChannelSettings) throws(Failure)
    /// Blocks until the service has taken the message.
    func send(_ message: Message) throws(Undelivered)
    /// Seconds that the service wants between messages.
    var pause: Double { get }
    /// The service forgets a problem unless it is told again and again.
    var needsResending: Bool { get }
}

extension Channel {
    package var pause: Double { 0 }
    package var needsResending: Bool { false }
}

package let channelTypes: [String: any Channel.Type] = [
    "webhook": Webhook.self, "slack": Slack.self, "pagerduty": PagerDuty.self, "alertmanager": Alertmanager.self,
    "ntfy": Ntfy.self, "email": Email.self, "command": CommandChannel.self,
]

extension HTTPRequest {
    /// Anything but a 2xx reply is a failure, and one of `final` is not worth another try.
    func deliver(final: Set<Int>) throws(Undelivered) {
        let reply: Reply
        do { reply = try send() } catch { throw Undelivered(cause: error.description) }
        guard !reply.isSuccess else { return }
        throw Undelivered(
            cause: "the service answered \(reply.status)", isFinal: final.contains(reply.status),
            retryAfter: reply.retryAfter)
    }
}
