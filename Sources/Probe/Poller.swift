import CLinux
import Glibc

/// Owns an epoll instance.
final class Poller {
    private let descriptor: Int32 = epoll_create1(Int32(EPOLL_CLOEXEC))
    private var interests: [Int32: UInt32] = [:]
    private var events: [epoll_event] = Array(repeating: epoll_event(), count: 256)

    deinit { close(descriptor) }

    /// With neither interest, the socket is no longer watched.
    func watch(_ socket: Int32, read: Bool, write: Bool) {
        let wanted = (read ? EPOLLIN.rawValue : 0) | (write ? EPOLLOUT.rawValue : 0)
        guard interests[socket, default: 0] != wanted else { return }
        var event = epoll_event(events: wanted, data: epoll_data_t(fd: socket))
        let operation = wanted == 0 ? EPOLL_CTL_DEL : interests[socket] == nil ? EPOLL_CTL_ADD : EPOLL_CTL_MOD
        epoll_ctl(descriptor, operation, socket, &event)
        interests[socket] = wanted == 0 ? nil : wanted
    }

    /// Closing alone is not enough while a child that is being spawned still holds a copy of the socket.
    func forget(closing socket: Int32) {
        watch(socket, read: false, write: false)
        close(socket)
    }

    /// The sockets that are ready within `milliseconds`.
    func wait(milliseconds: Int32) -> [Int32] {
        let count = epoll_wait(descriptor, &events, Int32(events.count), milliseconds)
        if count < 0, errno != EINTR { usleep(UInt32(milliseconds) * 1000) }
        return events.prefix(max(0, Int(count))).map(\.data.fd)
    }
}
