import Glibc
import OSSupport
import PinCore

/// A TCP port on loopback. Each connection gets a thread, and is closed when its handler returns.
package final class Listener: Sendable {
    package let address: HostPort
    private let socket: Int32

    /// Port 0 takes any free one.
    package init(address text: String = "127.0.0.1", port: Int = 0, handler: @escaping @Sendable (Int32) -> Void)
        throws(Failure)
    {
        guard let ip = IPAddress(text), ip.isLoopback, let host = Host(typed: text) else {
            throw .usage("the lab listens on loopback only")
        }
        let socket = Glibc.socket(ip.family, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
        var on: Int32 = 1
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, 4)
        guard ip.withSocketAddress(port: port, { bind(socket, $0, $1) }) == 0, listen(socket, 4096) == 0 else {
            defer { close(socket) }
            throw .system("cannot listen on \(ip.text(port: port)): \(systemError())")
        }
        var bound = sockaddr()
        var size = socklen_t(MemoryLayout<sockaddr>.size)
        getsockname(socket, &bound, &size)
        address = HostPort(
            host, port: Int(UInt8(bitPattern: bound.sa_data.0)) << 8 | Int(UInt8(bitPattern: bound.sa_data.1)))
        self.socket = socket
        ThisProcess.ignoreBrokenPipes()
        startThread { Listener.serve(socket, handler: handler) }
    }

    /// The accepting thread wakes and closes the socket.
    deinit { shutdown(socket, Int32(SHUT_RDWR)) }

    private static func serve(_ socket: Int32, handler: @escaping @Sendable (Int32) -> Void) {
        while case let connection = accept(socket, nil, nil), connection >= 0 || errno != EINVAL {
            guard connection >= 0 else {
                usleep(1000)
                continue
            }
            _ = fcntl(connection, F_SETFD, FD_CLOEXEC)
            var patience = timeval(tv_sec: 30, tv_usec: 0)
            setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, socklen_t(MemoryLayout<timeval>.size))
            startThread {
                handler(connection)
                close(connection)
            }
        }
        close(socket)
    }
}
