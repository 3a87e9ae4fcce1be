import CMicroHTTPD
import Model
import Support
import System

/// Valid only while its handler runs.
struct Request {
    let method: String
    let path: String
    let body: [UInt8]
    /// Waits that long for the client to close its connection.
    let hasClientGone: (_ milliseconds: Int32) -> Bool
    fileprivate let lookup: (_ name: String, _ inQuery: Bool) -> String?

    func header(_ name: String) -> String? { lookup(name, false) }
    func query(_ name: String) -> String? { lookup(name, true) }
}

struct Response: Error {
    var status: Int = 200
    var type: String = "text/plain; charset=utf-8"
    var headers: [String: String] = [:]
    var body: String
    /// More of the body, which is rendered only as the client takes it.
    nonisolated(unsafe) var rest: AnySequence<String>?

    static func error(_ status: Int, _ text: String, headers: [String: String] = [:]) -> Response {
        Response(status: status, headers: headers, body: text + "\n")
    }
}

/// Owns a libmicrohttpd server. Sendable because, once it has started, only a locked value changes.
final class HTTPServer: @unchecked Sendable {
    struct Settings {
        /// Each connection has a thread.
        var mayBlock: Bool = true
        /// A longer body gets 413.
        var bodyLimit: Int = 0
        var idleSeconds: UInt32 = 10
    }

    private let library: UnsafeMutableRawPointer
    private let bodyLimit: Int
    private let handler: @Sendable (Request) -> Response
    private var daemon: OpaquePointer?
    /// The socket that it no longer takes connections from.
    private let givenUp: Locked<Int32?> = Locked(nil)

    /// It listens on a copy of `socket`.
    init(
        on socket: ListeningSocket, _ settings: Settings, identity: TLSIdentity?,
        handler: @escaping @Sendable (Request) -> Response
    )
        throws(Failure)
    {
        guard let library = pw_http_load() else { throw .system("libmicrohttpd (libmicrohttpd12) is not installed") }
        self.library = library
        self.handler = handler
        bodyLimit = settings.bodyLimit
        // Connections get an eighth of the open files, so that they can never starve the probes.
        let connections = UInt32(max(8, min(512, ThisProcess.raiseFileLimit() / 8)))
        daemon = pw_http_start(
            library, socket.duplicate(), settings.mayBlock ? 1 : 0, connections,
            settings.mayBlock ? 0 : connections / 4,
            settings.idleSeconds, identity?.chain, identity?.key,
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
        guard daemon != nil else { throw .system("the HTTP server could not start on \(socket.address)") }
    }

    deinit {
        if let daemon { pw_http_stop(library, daemon) }
        givenUp.withLock { $0.map(ListeningSocket.close) }
    }

    /// Takes no more connections, and closes each that it has after its next answer.
    func retire() { givenUp.withLock { $0 = $0 ?? pw_http_quiesce(library, daemon) } }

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
            upload.add(piece, limit: bodyLimit)
            // No reply can be sent in the middle of a body, so one that goes on and on is cut off.
            return upload.size <= 16 * bodyLimit && steadySeconds() - upload.started < 30 ? .YES : .NO
        }
        guard let body = upload.bytes else {
            return send(
                upload.size > bodyLimit ? tooLarge : .error(503, "too many large requests are coming in at once"),
                on: connection)
        }
        let request = Request(
            method: method, path: path, body: body,
            hasClientGone: { [library] in pw_http_has_gone(library, connection, $0) != 0 }, lookup: lookup)
        return send(handler(request), on: connection)
    }

    private func reply(for response: Response) -> OpaquePointer? {
        guard let rest = response.rest else {
            return pw_http_response(library, response.body, response.body.utf8.count)
        }
        return pw_http_stream(
            library,
            { context, _, bytes, room in
                let download = context.map { Unmanaged<Download>.fromOpaque($0).takeUnretainedValue() }
                let count = download?.fill(UnsafeMutableRawBufferPointer(start: bytes, count: room)) ?? 0
                return count > 0 ? count : pw_http_end_of_stream
            }, Unmanaged.passRetained(Download(response.body, then: rest)).toOpaque(),
            { context in if let context { Unmanaged<Download>.fromOpaque(context).release() } })
    }

    private func send(_ response: Response, on connection: OpaquePointer?) -> MHD_Result {
        guard let reply = reply(for: response) else { return .NO }
        let standard = [
            "Content-Type": response.type, "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff",
        ]
        if givenUp.withLock({ $0 != nil }) { pw_http_header(library, reply, "Connection", "close") }
        for (name, value) in standard.merging(response.headers, uniquingKeysWith: { $1 }) {
            pw_http_header(library, reply, name, value)
        }
        return pw_http_send(library, connection, UInt32(response.status), reply)
    }
}
