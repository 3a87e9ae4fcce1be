import Foundation
import Lab
import System

/// An HTTP CONNECT proxy that takes every tunnel to one loopback port, whatever host is asked for.
func tunnel(to port: Int) throws -> Listener {
    try Listener { client in
        var request = [UInt8](repeating: 0, count: 16_384)
        guard read(client, &request, 16_384) > 0 else { return }
        writeAll(Array("HTTP/1.1 200 OK\r\n\r\n".utf8), to: client)
        relay(client, to: port)
    }
}

/// Passes bytes both ways between a socket and a loopback port, until either side ends.
func relay(_ client: Int32, to port: Int) {
    var buffer = [UInt8](repeating: 0, count: 16_384)
    let ends = [client, connectedSocket(port)]
    defer { close(ends[1]) }
    var waiting = ends.map { pollfd(fd: $0, events: Int16(POLLIN), revents: 0) }
    while poll(&waiting, 2, 30_000) > 0, let side = waiting.firstIndex(where: { $0.revents != 0 }) {
        let count = read(ends[side], &buffer, 16_384)
        guard count > 0, writeAll(Array(buffer[..<count]), to: ends[1 - side]) else { return }
    }
}
