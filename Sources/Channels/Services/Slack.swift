import Config
import Support
import Transfer

/// A Slack incoming webhook.
struct Slack: Channel {
    static let form: ServiceForm = ServiceForm(type: "slack", secrets: ["url"])

    private static let mostTextBytes: Int = 3800

    let pause: Double = 1
    private let url: String
    private let caFile: String?

    init(_ settings: ChannelSettings) throws(Failure) {
        url = try settings.url()
        caFile = settings.caFile
    }

    /// Escaping these three also disarms a mention or a link in a certificate's subject.
    func send(_ message: Message) throws(Undelivered) {
        let plain = message.text(limit: Slack.mostTextBytes)
        let text = plain.replacing("&", with: "&amp;").replacing("<", with: "&lt;").replacing(">", with: "&gt;")
        let body = JSON(["text": text, "mrkdwn": false, "unfurl_links": false])
        try HTTPRequest(url, json: body.compact, caFile: caFile).deliver(final: [400, 403, 404, 410])
    }
}
