import Documents
import OSSupport
import PinCore

/// `reports`: the listener for devices' failure reports.
package struct ReportSettings: Sendable {
    package let listen: HostPort
    package let threshold: Int
    package let window: Double

    init(_ node: Node) throws(InputError) {
        let fields = try Fields(node, of: "`reports`", keys: ["listen", "threshold", "window"])
        listen = try fields.required("listen").value("listen", "an IP address and a port", HostPort.init(listening:))
        threshold =
            try fields.value("threshold", "a count of 2 or more") {
                Int($0).flatMap { (2...1_000_000).contains($0) ? $0 : nil }
            } ?? 20
        window =
            try fields.value("window", "a time span from 1m to 24h") {
                Double(span: $0).flatMap { (60...Double.day).contains($0) ? $0 : nil }
            } ?? 600
    }
}

/// One entry under `ct`.
package struct FeedEntry: Sendable {
    package enum Kind: String, CaseIterable, Sendable { case certspotter, crtsh }

    package let kind: Kind
    package let url: String?
    package let token: Secret?
    package let interval: Double

    init(_ node: Node, folder: String) throws(InputError) {
        let fields = try Fields(node, of: "a CT source", keys: ["type", "url", "interval"] + Secret.keys("token"))
        (kind, url, token) = (
            try fields.required("type").choice("type"), try fields.text("url"),
            try Secret("token", in: fields, folder: folder)
        )
        interval = max(1, try fields.span("interval") ?? .hour)
    }
}

/// `remote`: where a release fetches its signed pin set.
package struct RemoteEntry: Sendable {
    package let url: String
    package let host: Host
    /// The key itself in base64, or a file.
    package let publicKey: String
    package let place: Place

    init(_ node: Node, folder: String) throws(InputError) {
        let fields = try Fields(node, of: "`remote`", keys: ["url", "public_key"])
        let (url, key) = (try fields.requiredText("url"), try fields.requiredText("public_key"))
        guard let rest = url.removingPrefix("https://") ?? url.removingPrefix("http://"),
            let typed = try? TypedHost("https://" + rest)
        else {
            throw node.error("`url` must start with https:// and name a host")
        }
        (self.url, host, place) = (url, typed.host, node.place)
        publicKey = Base64.tolerant(key)?.count == 65 || key.contains("-----BEGIN") ? key : folder.joining(key)
    }

    package func keyFile() throws(InputError) -> InputFile {
        Base64.tolerant(publicKey)?.count == 65 || publicKey.contains("-----BEGIN")
            ? InputFile(name: "\(place)", bytes: Array(publicKey.utf8)) : try Files.read(publicKey)
    }
}
