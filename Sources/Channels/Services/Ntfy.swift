import Alerting
import FoundationEssentials
import Model
import Support
import System
import Transfer

/// An ntfy topic. It posts JSON to the server's root, which keeps strangers' text out of headers.
struct Ntfy: Channel {
    static let form: ServiceForm = ServiceForm(type: "ntfy", secrets: ["url", "token"])

    let pause: Double = 1
    private let settings: ChannelSettings
    private let server: String
    private let topic: String

    init(_ settings: ChannelSettings) throws(Failure) {
        var url = URLComponents(string: try settings.url()) ?? URLComponents()
        self.settings = settings
        topic = url.path.fileName
        guard topic.wholeMatch(of: /[-_A-Za-z0-9]{1,64}/) != nil, url.query == nil else {
            throw .usage("`url` must end with the topic, as in https://ntfy.example.com/pins")
        }
        url.path = url.path.folder.joining("")
        server = url.string ?? ""
    }

    /// A message may have 4,096 bytes, and the JSON twice that however much of it is escaped.
    func send(_ message: Message) throws(Undelivered) {
        let priority = message.alert.kind == .resolved ? 2 : message.alert.severity == .critical ? 5 : 3
        let body = JSON([
            "topic": topic, "title": message.title.pieces(ofBytes: 250)[0], "message": message.text(limit: 3700),
            "priority": priority,
        ]).adding(message.link.map { ["click": $0] } ?? [:])
        try HTTPRequest(server, json: body.compact, headers: settings.authorisation, caFile: settings.caFile).deliver(
            final: [400])
    }
}
