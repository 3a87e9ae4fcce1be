/// A host and a port.
package struct HostPort: Hashable, Sendable, CustomStringConvertible {
    package let host: Host
    package let port: Int

    package init(_ host: Host, port: Int = 443) {
        self.host = host
        self.port = port
    }

    /// `192.0.2.1:443` or `[2001:db8::1]:443`.
    package var description: String {
        host.name.utf8.contains(UInt8(ascii: ":")) ? "[\(host)]:\(port)" : "\(host):\(port)"
    }
    /// As people write it: without the port if that is 443.
    package var label: String { port == 443 ? host.name : description }
}

extension HostPort: Codable {
    private enum CodingKeys: String, CodingKey { case host, port }

    package init(from decoder: any Decoder) throws {
        let members = try decoder.container(keyedBy: CodingKeys.self)
        guard let host = Host(canonical: try members.decode(String.self, forKey: .host)) else {
            throw DecodingError.dataCorruptedError(forKey: .host, in: members, debugDescription: "no host name")
        }
        self.init(host, port: try members.decode(Int.self, forKey: .port))
    }

    package func encode(to encoder: any Encoder) throws {
        var members = encoder.container(keyedBy: CodingKeys.self)
        try members.encode(host.name, forKey: .host)
        try members.encode(port, forKey: .port)
    }
}
