import Config
import FoundationEssentials
import Model
import PKI
import Support
import System

/// A certificate chain and its key, in PEM as GnuTLS wants them.
struct TLSIdentity: Sendable {
    let chain: String
    let key: String
    let leaf: Certificate

    init(_ files: TLSFiles) throws(InputError) {
        let certificates = try KeyMaterial(try Files.read(files.certificate)).leafFirst
        let keyFile = try Files.read(files.key)
        guard let leaf = certificates.first else { throw InputError(file: files.certificate, "holds no certificate") }
        guard try KeyMaterial(keyFile).privateKey == leaf.key else {
            throw InputError(file: files.key, "is not the private key of \(files.certificate)")
        }
        chain = certificates.map(\.pem).joined()
        key = String(decoding: try ServerPEM.rewrittenKey(in: keyFile), as: UTF8.self)
        self.leaf = leaf
    }
}

/// One address of the daemon. When its certificate changes on disk, a new server takes over the socket, and the earlier
/// one finishes with the connections that it has.
struct Listener {
    /// A certificate is running out when no more than this time, and this part of its lifetime, is left.
    private static let warningTime: Double = 30 * .day
    private static let warningPart: Double = 0.1

    private let socket: ListeningSocket
    private let settings: HTTPServer.Settings
    private let files: TLSFiles?
    private let handler: @Sendable (Request) -> Response
    private var server: HTTPServer
    private var retired: [(server: HTTPServer, until: Double)] = []
    private var watch: FileWatch = FileWatch()
    private var leaf: Certificate?
    private var failure: String?

    init(
        _ address: HostPort, _ settings: HTTPServer.Settings = HTTPServer.Settings(), tls files: TLSFiles? = nil,
        handler: @escaping @Sendable (Request) -> Response
    ) throws {
        watch.watch(files.map { [$0.certificate, $0.key] } ?? [])
        let identity = try files.map(TLSIdentity.init)
        socket = try ListeningSocket(address)
        server = try HTTPServer(on: socket, settings, identity: identity, handler: handler)
        leaf = identity?.leaf
        self.settings = settings
        self.files = files
        self.handler = handler
    }

    var address: HostPort { socket.address }
    var url: String { "\(files == nil ? "http" : "https")://\(address)" }

    var gap: Gap? {
        guard let files, let leaf else { return nil }
        let isEnding =
            leaf.notAfter.timeIntervalSinceNow < min(Listener.warningTime, leaf.lifetime * Listener.warningPart)
        let ending = isEnding ? "The one in use ends at \(leaf.notAfter.iso)" : nil
        return (failure.map { "\($0); the earlier pair is still served" } ?? ending).map {
            Gap(.listenerCertificate(path: files.certificate, cause: $0))
        }
    }

    /// True if it has taken up a new certificate. One that cannot be used leaves the earlier in service.
    mutating func noticeCertificate() -> Bool {
        let now = steadySeconds()
        retired.removeAll { $0.until < now }
        guard let files, !watch.changes().isEmpty else { return false }
        do {
            let identity = try TLSIdentity(files)
            guard identity.leaf.isCurrent(at: Date() + Certificate.clockSkew) || leaf?.isCurrent(at: Date()) != true
            else {
                throw InputError(file: files.certificate, "is not valid now")
            }
            let next = try HTTPServer(on: socket, settings, identity: identity, handler: handler)
            server.retire()
            retired.append((server, now + 2 * Double(settings.idleSeconds)))
            server = next
            leaf = identity.leaf
            failure = nil
        } catch {
            failure = "\(error)"
        }
        return failure == nil
    }
}
