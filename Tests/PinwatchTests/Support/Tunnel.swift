import Foundation
import Lab
import OSSupport

/// An HTTP CONNECT proxy that takes every tunnel to one loopback port, whatever host is asked for.
func tunnel(to port: Int) throws -> Listener {
    try Listener { client in
        var buffer = [UInt8](repeating: 0, count: 16_384)
        let ends = [client, connectedSocket(port)]
        defer { close(ends[1]) }
        guard read(client, &buffer, 16_384) > 0 else { return }
        writeAll(Array("HTTP/1.1 200 OK\r\n\r\n".utf8), to: client)
        var waiting = ends.map { pollfd(fd: $0, events: Int16(POLLIN), revents: 0) }
        while poll(&waiting, 2, 30_000) > 0, let side = waiting.firstIndex(where: { $0.revents != 0 }) {
            let count = read(ends[side], &buffer, 16_384)
            guard count > 0, writeAll(Array(buffer[..<count]), to: ends[1 - side]) else { return }
        }
    }
}
