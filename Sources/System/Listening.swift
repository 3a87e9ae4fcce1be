import Glibc
import Support

/// Opens a TCP socket that listens on `address`, and says which port it got. The caller owns the socket.
package func listen(on address: HostPort) throws(Failure) -> (socket: Int32, address: HostPort) {
    guard let ip = IPAddress(address.host.name) else {
        throw .usage("cannot listen on \(address), which is no IP address")
    }
    let socket = socket(ip.family, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
    // `[::]` stands for every address of both families, also on a machine that has only IPv4.
    let isEveryAddress = address.host.name == "::"
    if socket < 0, errno == EAFNOSUPPORT, isEveryAddress, let other = HostPort(canonical: "0.0.0.0", port: address.port)
    {
        return try listen(on: other)
    }
    var (on, off): (Int32, Int32) = (1, 0)
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, socklen_t(MemoryLayout<Int32>.size))
    if isEveryAddress {
        setsockopt(socket, Int32(IPPROTO_IPV6), IPV6_V6ONLY, &off, socklen_t(MemoryLayout<Int32>.size))
    }
    let backlog: Int32 = 4096
    guard ip.withSocketAddress(port: address.port, { bind(socket, $0, $1) }) == 0, listen(socket, backlog) == 0 else {
        let cause = systemError()
        close(socket)
        throw .system("cannot listen on \(address): \(cause)")
    }
    var bound = sockaddr()
    var size = socklen_t(MemoryLayout<sockaddr>.size)
    getsockname(socket, &bound, &size)
    return (
        socket,
        HostPort(
            address.host, port: Int(UInt8(bitPattern: bound.sa_data.0)) << 8 | Int(UInt8(bitPattern: bound.sa_data.1)))
    )
}

/// Owns a socket that listens, so that several servers can take connections from it in turn.
package final class ListeningSocket: Sendable {
    package let address: HostPort
    private let descriptor: Int32

    package init(_ wanted: HostPort) throws(Failure) {
        (descriptor, address) = try listen(on: wanted)
        // Two servers may wake for one connection, and the second must not wait for another.
        _ = fcntl(descriptor, F_SETFL, O_NONBLOCK)
    }

    deinit { ListeningSocket.close(descriptor) }

    /// The caller owns the copy.
    package func duplicate() -> Int32 { fcntl(descriptor, F_DUPFD_CLOEXEC, 0) }
    package static func close(_ descriptor: Int32) { Glibc.close(descriptor) }
}
