import Glibc

/// An IPv4 or IPv6 address.
package struct IPAddress: Hashable, Sendable {
    /// 4 or 16 of them, in network order.
    package let bytes: [UInt8]

    package init?(bytes: [UInt8]) {
        guard bytes.count == 4 || bytes.count == 16 else { return nil }
        self.bytes = bytes
    }

    package init?(_ text: String) {
        let isVersion6 = text.utf8.contains(UInt8(ascii: ":"))
        var bytes = [UInt8](repeating: 0, count: isVersion6 ? 16 : 4)
        guard inet_pton(isVersion6 ? AF_INET6 : AF_INET, text, &bytes) == 1 else { return nil }
        self.bytes = bytes
    }

    package var family: Int32 { bytes.count == 4 ? AF_INET : AF_INET6 }
    package var isLoopback: Bool { bytes.count == 4 ? bytes[0] == 127 : text == "::1" }

    package var text: String {
        var buffer = [CChar](repeating: 0, count: Int(INET6_ADDRSTRLEN))
        inet_ntop(family, bytes, &buffer, socklen_t(buffer.count))
        return String(zeroTerminated: buffer)
    }

    package func text(port: Int) -> String { bytes.count == 4 ? "\(text):\(port)" : "[\(text)]:\(port)" }

    /// Whether it lies in a range written as `10.0.0.0/8`.
    package func isIn(range: String) -> Bool {
        let parts = range.split(separator: "/")
        guard parts.count == 2, let base = IPAddress(String(parts[0])), base.family == family,
            let bits = Int(parts[1]), (0...bytes.count * 8).contains(bits)
        else { return false }
        return (0..<bits).allSatisfy { (bytes[$0 / 8] ^ base.bytes[$0 / 8]) & (0x80 >> ($0 % 8)) == 0 }
    }

    /// Lends the socket address for `port` for the length of `body`.
    package func withSocketAddress<Value>(port: Int, _ body: (UnsafePointer<sockaddr>, socklen_t) -> Value) -> Value {
        func lend<Address>(_ address: Address) -> Value {
            withUnsafePointer(to: address) { pointer in
                pointer.withMemoryRebound(to: sockaddr.self, capacity: 1) {
                    body($0, socklen_t(MemoryLayout<Address>.size))
                }
            }
        }
        if family == AF_INET {
            var address = sockaddr_in()
            address.sin_family = sa_family_t(family)
            address.sin_port = UInt16(port).bigEndian
            withUnsafeMutableBytes(of: &address.sin_addr) { $0.copyBytes(from: bytes) }
            return lend(address)
        }
        var address = sockaddr_in6()
        address.sin6_family = sa_family_t(family)
        address.sin6_port = UInt16(port).bigEndian
        withUnsafeMutableBytes(of: &address.sin6_addr) { $0.copyBytes(from: bytes) }
        return lend(address)
    }

    /// It is none that is kept for a machine, a link or a private network.
    package var isPublic: Bool {
        guard bytes.count == 4 else { return isIn(range: "2000::/3") || isIn(range: "64:ff9b::/96") }
        return ![
            "0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12",
            "192.168.0.0/16", "224.0.0.0/3",
        ]
        .contains(where: isIn)
    }
}
