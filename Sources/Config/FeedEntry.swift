import Documents
import Support

/// One entry under `ct`.
package struct FeedEntry: Sendable {
    package enum Kind: String, CaseIterable, Sendable { case certspotter, crtsh }

    package let kind: Kind
    package let url: String?
    package let token: Secret?
    package let interval: Double

    init(_ node: Node, folder: String) throws(InputError) {
        let fields = try Fields(node, of: "a CT source", keys: ["type", "url", "interval"] + Secret.keys("token"))
        kind = try fields.required("type").choice("type")
        url = try fields.text("url")
        token = try Secret("token", in: fields, folder: folder)
        interval = max(1, try fields.span("interval") ?? .hour)
    }
}
