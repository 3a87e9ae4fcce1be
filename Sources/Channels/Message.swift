import Alerting
import FoundationEssentials
import Output
import Support

/// An alert, or one part of it, on its way to a channel.
package struct Message: Sendable {
    package var alert: Alert
    private let origin: AlertOrigin
    /// Every size limit is divided by this, after the service has refused a message for its size.
    private let shrinking: Int
    let time: Date

    package init(_ alert: Alert, from origin: AlertOrigin, shrinking: Int = 1, at time: Date = Date()) {
        self.alert = alert
        self.origin = origin
        self.shrinking = shrinking
        self.time = time
    }

    var title: String { alert.title(at: time) }
    var json: JSON { alert.json(at: time, link: link) }
    /// Its host's view on the dashboard.
    var link: String? { origin.link(to: alert.findings) }

    func room(_ limit: Int) -> Int { max(1, limit / shrinking) }

    /// The text, cut to `limit` bytes with a note if it is longer.
    func text(limit: Int) -> String {
        let text = alert.text(from: origin, at: time)
        let note = "\n... Run `pinwatch check` for the rest."
        return text.utf8.count <= room(limit) ? text : text.pieces(ofBytes: room(limit) - note.utf8.count)[0] + note
    }

    func keeping(_ entries: some Sequence<Alert.Entry>) -> Message {
        var part = self
        part.alert = alert.keeping(entries)
        return part
    }
}
