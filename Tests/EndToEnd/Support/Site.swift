import Foundation
import Lab
import Model
import System
import Testing

@testable import Samples

extension Site {
    /// Writes `pinwatch.yaml`. By default it has one app, `shop`, that pins the key in use and the backup.
    func configure(apps: String? = nil, _ rest: String = "") throws {
        let shop = "  - { name: shop, share: 100, pins: [\(inline(pins))] }"
        try scratch.write("pinwatch.yaml", "ca_files: [roots.pem]\napps:\n\(apps ?? shop)\n\(rest)\n")
    }

    /// Judges `chain` offline against one app file.
    func gate(_ appFile: String, host: String = "api.test", chain: [LabCertificate]? = nil, _ flags: String = "") throws
        -> Finished
    {
        try scratch.write("res/xml/app.xml", appFile)
        try scratch.write("candidate.pem", (chain ?? self.chain).pem)
        return try scratch.json("gate --chain candidate.pem --ca-file roots.pem --app res/xml/app.xml \(host) \(flags)")
    }
}

/// A set of pins as the config writes it.
func inline(_ pins: [any CustomStringConvertible], hosts: String = "api.test", _ more: String = "level: leaf") -> String
{
    "{ hosts: [\(hosts)], sha256: [\(pins.map { "\"\($0)\"" }.joined(separator: ", "))], \(more) }"
}

/// A loopback port for a program that cannot choose its own. It lies below the range that the kernel hands out.
func freePort() throws -> Int {
    while true {
        let port = nextPort.withLock { port in
            port += 1
            return port
        }
        if !isListening(port) { return port }
    }
}

/// scripts/test runs two halves of the tests at once, and gives each a range of its own.
private let nextPort = Locked(
    (ThisProcess.environment["PINWATCH_FIRST_PORT"].flatMap { Int($0) } ?? 20_000) + Int(getpid()) % 40 * 100)

func isListening(_ port: Int, at address: String = "127.0.0.1") -> Bool {
    let socket = connectedSocket(port, at: address)
    if socket >= 0 { close(socket) }
    return socket >= 0
}

/// A blocking socket connected to loopback, or -1.
func connectedSocket(_ port: Int, at address: String = "127.0.0.1") -> Int32 {
    let ip = IPAddress(address)!
    let socket = socket(ip.family, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
    if ip.withSocketAddress(port: port, { connect(socket, $0, $1) }) == 0 { return socket }
    close(socket)
    return -1
}

extension Scratch {
    /// Starts a server, and waits until it listens.
    func serve(_ command: [String], port: Int, environment: [String: String] = [:]) throws -> Running {
        let server = try start(command, environment: environment)
        try eventually("\(command[0]) listens: \(server.err)") { isListening(port) || server.hasEnded }
        try #require(!server.hasEnded, "\(command[0]) ended: \(server.out) \(server.err)")
        return server
    }

    /// Starts `openssl s_server` with `NAME.pem` and `NAME.key`.
    func opensslServer(_ name: String, port: Int, _ flags: String) throws -> Running {
        let command = "openssl s_server -www -accept 127.0.0.1:\(port) -cert \(name).pem -key \(name).key \(flags)"
        return try serve(command.split(separator: " ").map(String.init), port: port)
    }

    /// Starts nginx on `nginx.conf`, with `servers` in its `http` block.
    func nginx(port: Int, _ servers: String) throws -> Running {
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map { "\($0)_temp_path \(path)/temp;" }
        try write(
            "nginx.conf",
            """
            daemon off; pid \(path)/nginx.pid; error_log stderr; events {}
            http { access_log off; \(temporary.joined(separator: " "))
            \(servers)
            }
            """)
        return try serve(["nginx", "-e", "stderr", "-p", path, "-c", self["nginx.conf"]], port: port)
    }
}
