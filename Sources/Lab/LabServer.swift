import COpenSSL
import Model
import Support
import System

/// A TLS server on loopback. It stops when it is released.
package final class LabServer: Sendable {
    private let listener: Listener
    private let context: Locked<ServerContext>

    /// Each chain has its leaf first, and a key of a type of its own.
    /// With a `reply`, the server reads once after the handshake and sends that text.
    package init(
        _ chains: [LabCertificate]..., address: String = "127.0.0.1", port: Int = 0, reply: String? = nil
    ) throws(Failure) {
        let context = Locked(try ServerContext(chains))
        self.context = context
        listener = try Listener(address: address, port: port) { socket in
            context.withLock { $0 }.serve(socket, reply: reply)
        }
    }

    package var address: HostPort { listener.address }

    /// Serves other chains from the next connection on.
    package func serve(_ chains: [LabCertificate]...) throws(Failure) {
        let replacement = try ServerContext(chains)
        context.withLock { $0 = replacement }
    }
}

/// Owns an `SSL_CTX`. Sendable because it is never changed once made, and OpenSSL lets threads share it.
private final class ServerContext: @unchecked Sendable {
    private let pointer: OpaquePointer

    init(_ chains: [[LabCertificate]]) throws(Failure) {
        guard let pointer = SSL_CTX_new(TLS_server_method()) else { throw .openSSL("make a server") }
        self.pointer = pointer
        SSL_CTX_set_security_level(pointer, 0)
        pw_use_whole_handshakes(pointer)
        _ = pw_set_groups(pointer, "X25519:P-256:P-384:P-521")
        for chain in chains {
            guard SSL_CTX_use_certificate_ASN1(pointer, Int32(chain[0].der.count), chain[0].der) == 1,
                SSL_CTX_use_PrivateKey(pointer, chain[0].key.pointer) == 1
            else { throw .openSSL("serve \(chain[0].name)") }
            for extra in chain.dropFirst() {
                extra.der.withUnsafeBufferPointer { buffer in
                    var cursor = buffer.baseAddress
                    let certificate = d2i_X509(nil, &cursor, buffer.count)
                    _ = pw_add_chain_certificate(pointer, certificate)
                    X509_free(certificate)
                }
            }
        }
    }

    deinit { SSL_CTX_free(pointer) }

    func serve(_ socket: Int32, reply: String?) {
        guard let connection = SSL_new(pointer) else { return }
        defer {
            SSL_free(connection)
            ERR_clear_error()
        }
        SSL_set_fd(connection, socket)
        var request = [UInt8](repeating: 0, count: 4096)
        guard SSL_accept(connection) == 1, let reply, SSL_read(connection, &request, Int32(request.count)) > 0 else {
            return
        }
        SSL_write(connection, reply, Int32(reply.utf8.count))
        SSL_shutdown(connection)
    }
}
