import CMicroHTTPD
import Model
import Support
import System

/// Valid only while its handler runs.
struct Request {
    let method: String
    let path: String
    let body: [UInt8]
    fileprivate let lookup: (_ name: String, _ inQuery: Bool) -> String?

    func header(_ name: String) -> String? { lookup(name, false) }
    func query(_ name: String) -> String? { lookup(name, true) }
}

struct Response {
    var status: Int = 200
    var type: String = "text/plain; charset=utf-8"
    var headers: [String: String] = [:]
    var body: String

    static func error(_ status: Int, _ text: String, headers: [String: String] = [:]) -> Response {
        Response(status: status, headers: headers, body: text + "\n")
    }
}

/// Owns a libmicrohttpd server. Sendable because it is never changed once it has started.
final class HTTPServer: @unchecked Sendable {
    private final class Upload {
        var bytes: [UInt8] = []
        var size: Int = 0
        let started: Double = steadySeconds()
    }

    private static let idleSeconds: UInt32 = 10

    let address: HostPort
    private let library: UnsafeMutableRawPointer
    private let bodyLimit: Int
    private let handler: @Sendable (Request) -> Response
    private var daemon: OpaquePointer?

    /// With `mayBlock`, each connection has a thread. A body over `bodyLimit` gets 413.
    init(_ wanted: HostPort, mayBlock: Bool, bodyLimit: Int = 0, handler: @escaping @Sendable (Request) -> Response)
        throws(Failure)
    {
        guard let library = pw_http_load() else { throw .system("libmicrohttpd (libmicrohttpd12) is not installed") }
        let (socket, address) = try listen(on: wanted)
        self.library = library
        self.address = address
        self.bodyLimit = bodyLimit
        self.handler = handler
        // Connections get an eighth of the open files, so that they can never starve the probes.
        let connections = UInt32(max(8, min(512, ThisProcess.raiseFileLimit() / 8)))
        daemon = pw_http_start(
            library, socket, mayBlock ? 1 : 0, connections, mayBlock ? 0 : connections / 4, HTTPServer.idleSeconds,
            { context, connection, path, method, _, bytes, count, slot in
                guard let context, let path, let method, let count, let slot else { return .NO }
                defer { count.pointee = 0 }
                return Unmanaged<HTTPServer>.fromOpaque(context).takeUnretainedValue().step(
                    connection, method: String(cString: method), path: String(cString: path),
                    piece: UnsafeRawBufferPointer(start: bytes, count: bytes == nil ? 0 : count.pointee), slot: slot)
            },
            { _, _, slot, _ in
                if let upload = slot?.pointee { Unmanaged<Upload>.fromOpaque(upload).release() }
                slot?.pointee = nil
            }, Unmanaged.passUnretained(self).toOpaque())
        guard daemon != nil else { throw .system("the HTTP server could not start on \(address)") }
    }

    deinit { if let daemon { pw_http_stop(library, daemon) } }

    /// Called once with the headers, then for each piece of the body, then once more.
    private func step(
        _ connection: OpaquePointer?, method: String, path: String, piece: UnsafeRawBufferPointer,
        slot: UnsafeMutablePointer<UnsafeMutableRawPointer?>
    ) -> MHD_Result {
        let lookup = { [library] (name: String, inQuery: Bool) in
            pw_http_value(library, connection, inQuery ? 1 : 0, name).map { String(cString: $0) }
        }
        let tooLarge = Response.error(413, "the body is over the limit of \(bodyLimit) bytes")
        guard let upload = slot.pointee.map({ Unmanaged<Upload>.fromOpaque($0).takeUnretainedValue() }) else {
            guard lookup("Content-Length", false).map({ Int($0) ?? .max }) ?? 0 <= bodyLimit else {
                return send(tooLarge, on: connection)
            }
            slot.pointee = Unmanaged.passRetained(Upload()).toOpaque()
            return .YES
        }
        guard piece.isEmpty else {
            upload.size += piece.count
            if upload.size <= bodyLimit { upload.bytes += piece }
            // No reply can be sent in the middle of a body, so one that goes on and on is cut off.
            return upload.size <= 16 * bodyLimit && steadySeconds() - upload.started < 30 ? .YES : .NO
        }
        return send(
            upload.size > bodyLimit
                ? tooLarge : handler(Request(method: method, path: path, body: upload.bytes, lookup: lookup)),
            on: connection)
    }

    private func send(_ response: Response, on connection: OpaquePointer?) -> MHD_Result {
        guard let reply = pw_http_response(library, response.body, response.body.utf8.count) else { return .NO }
        let standard = [
            "Content-Type": response.type, "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff",
        ]
        for (name, value) in standard.merging(response.headers, uniquingKeysWith: { $1 }) {
            pw_http_header(library, reply, name, value)
        }
        return pw_http_send(library, connection, UInt32(response.status), reply)
    }
}
