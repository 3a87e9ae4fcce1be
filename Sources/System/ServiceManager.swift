import Glibc

/// systemd's readiness protocol. Without `NOTIFY_SOCKET` it does nothing.
package struct ServiceManager: Sendable {
    private let path: [UInt8]
    /// Seconds between the signs of life that the watchdog wants.
    package let watchdogPeriod: Double?

    package init(environment: [String: String]) {
        path = Array((environment["NOTIFY_SOCKET"] ?? "").utf8)
        let isMine = environment["WATCHDOG_PID"].map { $0 == String(getpid()) } ?? true
        watchdogPeriod = isMine ? environment["WATCHDOG_USEC"].flatMap(Double.init).map { $0 / 2e6 } : nil
    }

    package func notify(_ lines: String...) {
        var address = sockaddr_un()
        guard !path.isEmpty, path.count < MemoryLayout.size(ofValue: address.sun_path) else { return }
        address.sun_family = sa_family_t(AF_UNIX)
        // A leading @ stands for the zero byte of an abstract name, whose length must then be exact.
        withUnsafeMutableBytes(of: &address.sun_path) {
            $0.copyBytes(from: path[0] == UInt8(ascii: "@") ? [0] + path.dropFirst() : path)
        }
        let socket = socket(AF_UNIX, Int32(SOCK_DGRAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
        defer { close(socket) }
        let message = lines.joined(separator: "\n")
        withUnsafePointer(to: address) { pointer in
            pointer.withMemoryRebound(to: sockaddr.self, capacity: 1) {
                _ = sendto(socket, message, message.utf8.count, Int32(MSG_DONTWAIT), $0, socklen_t(2 + path.count))
            }
        }
    }
}
