import Documents
import FoundationEssentials
import Support
import System

/// A service that pinwatch reads from over HTTP: its URL, its token and the roots to trust it by.
package struct ServiceAddress: Sendable {
    static let keys: [String] = ["ca_file"] + Secret.keys("token")

    /// It may hold a password, so messages give `label`.
    package let url: String
    package let label: String
    package let token: Secret?
    package let caFile: String?
    package let place: Place
    /// It has TLS, or is on this machine.
    let isProtected: Bool

    init(_ key: String, in fields: Fields, folder: String) throws(InputError) {
        let node = try fields.required(key)
        url = try node.scalar(key).trimmed
        guard let parts = URLComponents(string: url), ["https", "http"].contains(parts.scheme),
            let host = parts.canonicalHost
        else { throw node.error("`\(key)` must start with https:// or http:// and name a host") }
        label = HostPort(host, port: parts.port ?? HostPort.httpsPort).label
        token = try Secret("token", in: fields, folder: folder)
        caFile = try fields.text("ca_file").map(folder.joining)
        place = node.place
        isProtected = parts.scheme == "https" || host.name == "localhost" || IPAddress(host.name)?.isLoopback == true
    }
}

extension URLComponents {
    /// Without the brackets of an IPv6 address.
    var canonicalHost: Host? { host.flatMap { name in Host(typed: name.filter { $0 != "[" && $0 != "]" }) } }
}
