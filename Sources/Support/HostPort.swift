/// A host and a port.
package struct HostPort: Hashable, Sendable, CustomStringConvertible {
    package static let httpsPort: Int = 443
    package static let imapsPort: Int = 993
    package static let validPorts: ClosedRange<Int> = 1...65_535

    package let host: Host
    package let port: Int

    package init(_ host: Host, port: Int = HostPort.httpsPort) {
        self.host = host
        self.port = port
    }

    /// Nil if either part is missing, or if `name` is not canonical, as a pattern is not.
    package init?(canonical name: String?, port: Int?) {
        guard let name, let port, let host = Host(canonical: name) else { return nil }
        self.init(host, port: port)
    }

    /// `192.0.2.1:443` or `[2001:db8::1]:443`.
    package var description: String {
        host.name.utf8.contains(UInt8(ascii: ":")) ? "[\(host)]:\(port)" : "\(host):\(port)"
    }
    /// As people write it: without the port if that is 443.
    package var label: String { port == HostPort.httpsPort ? host.name : description }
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
