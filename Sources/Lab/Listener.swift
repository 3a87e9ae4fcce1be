import Glibc
import Model
import Support
import System

/// A TCP port on loopback. Each connection gets a thread, and is closed when its handler returns.
package final class Listener: Sendable {
    package let address: HostPort
    private let socket: Int32

    /// Port 0 takes any free one.
    package init(address text: String = "127.0.0.1", port: Int = 0, handler: @escaping @Sendable (Int32) -> Void)
        throws(Failure)
    {
        guard IPAddress(text)?.isLoopback == true, let host = Host(typed: text) else {
            throw .usage("the lab listens on loopback only")
        }
        let (socket, bound) = try listen(on: HostPort(host, port: port))
        self.socket = socket
        address = bound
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
            var timeout = timeval(tv_sec: 30, tv_usec: 0)
            setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &timeout, socklen_t(MemoryLayout<timeval>.size))
            startThread {
                handler(connection)
                close(connection)
            }
        }
        close(socket)
    }
}
