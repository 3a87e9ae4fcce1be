import Documents
import Support
import System

/// The certificate and the key of one of the daemon's own listeners.
package struct TLSFiles: Equatable, Sendable {
    static let keys: [String] = ["cert", "key"]

    package let certificate: String
    package let key: String

    init(_ fields: Fields, folder: String) throws(InputError) {
        certificate = folder.joining(try fields.requiredText("cert"))
        key = folder.joining(try fields.requiredText("key"))
    }
}

/// `admission`: the listener that the Kubernetes API server asks.
package struct AdmissionSettings: Equatable, Sendable {
    package let listen: HostPort
    package let tls: TLSFiles

    init(_ node: Node, folder: String) throws(InputError) {
        let fields = try Fields(node, of: "`admission`", keys: ["listen"] + TLSFiles.keys)
        listen = try fields.required("listen").value("listen", "an IP address and a port", HostPort.init(listening:))
        tls = try TLSFiles(fields, folder: folder)
    }
}
