import COpenSSL

/// Owns one reference to an OpenSSL object. Only plain values made from it leave `PKI`.
final class Handle {
    let pointer: OpaquePointer
    private let release: (OpaquePointer) -> Void

    /// Takes over the caller's reference. Nil, with the error queue cleared, if the call that made it failed.
    init?(owning pointer: OpaquePointer?, release: @escaping (OpaquePointer) -> Void) {
        guard let pointer else {
            ERR_clear_error()
            return nil
        }
        self.pointer = pointer
        self.release = release
    }

    deinit { release(pointer) }

    /// Lends the pointer for the length of `body`, which must not keep it.
    func withPointer<Value>(_ body: (OpaquePointer) -> Value) -> Value { withExtendedLifetime(self) { body(pointer) } }
}
