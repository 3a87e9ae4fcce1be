import Documents
import FoundationEssentials
import Support
import System

/// `remote`: where a release fetches its signed pin set.
package struct RemoteEntry: Sendable {
    /// An uncompressed P-256 point.
    private static let rawKeyBytes: Int = 65

    package let url: String
    package let host: Host
    /// The key itself in base64, or a file.
    package let publicKey: String
    package let place: Place

    init(_ node: Node, folder: String) throws(InputError) {
        let fields = try Fields(node, of: "`remote`", keys: ["url", "public_key"])
        let url = try fields.requiredText("url")
        let key = try fields.requiredText("public_key")
        let parts = URLComponents(string: url)
        guard ["https", "http"].contains(parts?.scheme),
            let host = parts?.canonicalHost
        else {
            throw node.error("`url` must start with https:// and name a host")
        }
        self.url = url
        self.host = host
        place = node.place
        publicKey = RemoteEntry.isKey(key) ? key : folder.joining(key)
    }

    package static func isKey(_ text: String) -> Bool {
        Base64.tolerant(text)?.count == rawKeyBytes || text.contains("-----BEGIN")
    }

    package func keyFile() throws(InputError) -> InputFile {
        RemoteEntry.isKey(publicKey)
            ? InputFile(name: "\(place)", bytes: Array(publicKey.utf8)) : try Files.read(publicKey)
    }
}
