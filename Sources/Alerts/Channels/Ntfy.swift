import PinCore
import Transfer

/// An ntfy topic. It posts JSON to the server's root, which keeps strangers' text out of headers.
struct Ntfy: Channel {
    let pause: Double = 1
    private let settings: ChannelSettings
    private let server: String
    private let topic: String

    init(_ settings: ChannelSettings) throws(Failure) {
        guard let match = try settings.url().wholeMatch(of: /(.+:\/\/.+\/)([-_A-Za-z0-9]{1,64})\/?/) else {
            throw .usage("`url` must end with the topic, as in https://ntfy.example.com/pins")
        }
        (self.settings, server, topic) = (settings, String(match.1), String(match.2))
    }

    /// A message may have 4,096 bytes, and the JSON twice that however much of it is escaped.
    func send(_ message: Message) throws(Undelivered) {
        let priority = message.alert.kind == .resolved ? 2 : message.alert.findings[0].severity == .critical ? 5 : 3
        let body = JSON([
            "topic": topic, "title": message.title.pieces(ofBytes: 250)[0], "message": message.text(limit: 3700),
            "priority": priority,
        ])
        try HTTPRequest(server, json: body.compact, headers: settings.authorisation, caFile: settings.caFile).deliver(
            final: [400, 413])
    }
}
