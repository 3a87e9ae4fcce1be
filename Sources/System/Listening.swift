import Glibc
import Model
import Support

/// Opens a TCP socket that listens on `address`, and says which port it got. The caller owns the socket.
package func listen(on address: HostPort) throws(Failure) -> (socket: Int32, address: HostPort) {
    guard let ip = IPAddress(address.host.name) else {
        throw .usage("cannot listen on \(address), which is no IP address")
    }
    let socket = socket(ip.family, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
    var on: Int32 = 1
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, 4)
    guard ip.withSocketAddress(port: address.port, { bind(socket, $0, $1) }) == 0, listen(socket, 4096) == 0 else {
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
