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
