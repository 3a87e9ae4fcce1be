import Alerting
import Config
import FoundationEssentials
import Model
import Support
import System
import Transfer

/// An ntfy topic. It posts JSON to the server's root, which keeps strangers' text out of headers.
struct Ntfy: Channel {
    static let form: ServiceForm = ServiceForm(type: "ntfy", secrets: ["url", "token"])

    /// A message may have 4,096 bytes, and the JSON twice that however much of it is escaped.
    private static let mostTextBytes: Int = 3700
    private static let mostTitleBytes: Int = 250
    private static let lowPriority: Int = 2
    private static let defaultPriority: Int = 3
    private static let urgentPriority: Int = 5

    let pause: Double = 1
    private let settings: ChannelSettings
    private let server: String
    private let topic: String

    init(_ settings: ChannelSettings) throws(Failure) {
        var url = URLComponents(string: try settings.url()) ?? URLComponents()
        self.settings = settings
        topic = url.path.fileName
        guard topic.wholeMatch(of: compiledOnce(/[-_A-Za-z0-9]{1,64}/)) != nil, url.query == nil else {
            throw .usage("`url` must end with the topic, as in https://ntfy.example.com/pins")
        }
        url.path = url.path.folder.joining("")
        server = url.string ?? ""
    }

    func send(_ message: Message) throws(Undelivered) {
        let whenFiring = message.alert.severity == .critical ? Ntfy.urgentPriority : Ntfy.defaultPriority
        let priority = message.alert.kind == .resolved ? Ntfy.lowPriority : whenFiring
        let body = JSON([
            "topic": topic, "title": message.title.pieces(ofBytes: Ntfy.mostTitleBytes)[0],
            "message": message.text(limit: Ntfy.mostTextBytes),
            "priority": priority,
        ]).adding(message.link.map { ["click": $0] } ?? [:])
        try HTTPRequest(server, json: body.compact, headers: settings.authorisation, caFile: settings.caFile).deliver(
            final: [400])
    }
}
