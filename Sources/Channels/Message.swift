import Alerting
import Support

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
