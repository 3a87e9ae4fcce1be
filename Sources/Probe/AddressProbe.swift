import FoundationEssentials
import Glibc
import Model
import PKI
import Support
import System

/// Makes the handshakes that a `ProbePlan` asks for with one address, and keeps the chains.
final class AddressProbe {
    /// Where to connect.
    struct Route {
        /// More than one only for a proxy: they are tried in turn.
        var addresses: [IPAddress]
        let port: Int
        var tunnel: (proxy: Proxy, target: HostPort)?

        var label: String { tunnel?.target.description ?? addresses[0].text(port: port) }
    }

    private enum Phase {
        case connecting
        case tunnelling(reply: [UInt8])
        case startingTLS(PlainDialogue)
        case handshaking(Handshake)
    }

    /// No handshake needs this much. It bounds the work that one server can cause.
    private static let mostBytes: Int = 512 << 10

    private let host: Host
    private let startTLS: StartTLS?
    private let poller: Poller
    private let reader: ChainReader
    private(set) var route: Route
    private var phase: Phase = .connecting
    private var plan: ProbePlan
    private var offersHTTP: Bool
    private var output: [UInt8] = []
    private var received: Int = 0

    private var leaves: [Pin?] = []
    private(set) var socket: Int32 = -1
    private(set) var served: [Served] = []
    private(set) var hasNoRoute: Bool = false
    private(set) var isDone: Bool = false

    init(_ target: ProbeTarget, needs: ProbeNeeds, route: Route, poller: Poller, reader: ChainReader) {
        self.reader = reader
        host = target.endpoint.host
        startTLS = target.endpoint.startTLS
        offersHTTP = startTLS == nil
        plan = ProbePlan(target, address: route.label, needs: needs)
        self.route = route
        self.poller = poller
    }

    var sampleCount: Int { plan.sampleCount }

    func connect() {
        received = 0
        phase = .connecting
        output = []
        let address = route.addresses[0]
        socket = Glibc.socket(
            address.family, Int32(SOCK_STREAM.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue), 0)
        if socket >= 0 {
            // The first bytes follow at once, so they may as well carry the last packet of TCP's own handshake.
            var off: Int32 = 0
            setsockopt(socket, Int32(IPPROTO_TCP), TCP_QUICKACK, &off, 4)
            let status = address.withSocketAddress(port: route.port) { Glibc.connect(socket, $0, $1) == 0 ? 0 : errno }
            if status == 0 || status == EINPROGRESS { return poller.watch(socket, read: false, write: true) }
            errno = status
        }
        let code = errno
        let isUnroutable =
            code == ENETUNREACH || code == EAFNOSUPPORT || (code == EADDRNOTAVAIL && address.family == AF_INET6)
        hasNoRoute = isUnroutable && route.tunnel == nil && served.isEmpty
        connectionFailed(code)
    }

    /// Call when the socket is ready. It reads once, so that no server can hold the thread.
    func advance(buffer: UnsafeMutableBufferPointer<UInt8>) {
        do throws(Failure) {
            if case .connecting = phase { return try opened() }
            let count = recv(socket, buffer.baseAddress, buffer.count, 0)
            if count < 0, errno == EAGAIN || errno == EINTR { return flush() }
            guard count > 0 else { return hungUp(count == 0 ? "the server closed the connection" : systemError()) }
            received += count
            guard received <= AddressProbe.mostBytes else { throw .system("the server sent far more than a handshake") }
            try take(Array(buffer[..<count])[...])
        } catch {
            fail(error.description)
        }
    }

    func expire(after seconds: Double) {
        let stage =
            switch phase {
            case .connecting: route.tunnel == nil ? "while connecting" : "while connecting to the proxy"
            case .tunnelling: "waiting for the proxy"
            case .startingTLS(let dialogue): "waiting for " + dialogue.awaited
            case .handshaking: "in the TLS handshake"
            }
        fail("timed out after \(plainNumber(seconds)) s \(stage)")
    }

    private func opened() throws(Failure) {
        var code: Int32 = 0
        var size: socklen_t = 4
        getsockopt(socket, SOL_SOCKET, SO_ERROR, &code, &size)
        guard code == 0 else { return connectionFailed(code) }
        guard let (proxy, target) = route.tunnel else { return try begin(with: []) }
        phase = .tunnelling(reply: [])
        output = proxy.request(for: target)
        flush()
    }

    /// `early` is what the server has sent already.
    private func begin(with early: ArraySlice<UInt8>) throws(Failure) {
        guard let startTLS else { return try startHandshake() }
        let dialogue = PlainDialogue(startTLS, host: host)
        phase = .startingTLS(dialogue)
        output = dialogue.opening
        try take(early)
    }

    private func startHandshake() throws(Failure) {
        phase = .handshaking(try Handshake(host: host, hello: plan.hello, offersHTTP: offersHTTP))
        try take([])
    }

    private func take(_ bytes: ArraySlice<UInt8>) throws(Failure) {
        switch phase {
        case .connecting:
            break
        case .tunnelling(let reply):
            phase = .tunnelling(reply: reply + bytes)
            if let early = try Proxy.bytesAfterOpening(in: reply + bytes) { try begin(with: early) }
        case .startingTLS(var dialogue):
            let step = try dialogue.take(bytes)
            phase = .startingTLS(dialogue)
            if case .send(let command) = step { output += command.utf8 }
            if step == .ready { try startHandshake() } else { flush() }
        case .handshaking(let handshake):
            let step = handshake.advance(bytes, output: &output)
            if case .complete = step { sendLast() } else { flush() }
            conclude(step, of: handshake)
        }
    }

    private func hungUp(_ cause: String) {
        if case .startingTLS(let dialogue) = phase {
            return fail("\(cause), while the probe waited for \(dialogue.awaited)")
        }
        guard case .handshaking(let handshake) = phase else { return fail("the proxy closed the connection") }
        conclude(handshake.ended(by: cause + " during the TLS handshake"), of: handshake)
    }

    private func conclude(_ step: Handshake.Step, of handshake: Handshake) {
        switch step {
        case .incomplete:
            return
        case .complete:
            let certificates = handshake.certificates
            let staple = fault(of: handshake.staple, sentWith: certificates)
            let identity = Chain.identity(of: certificates.map(\.fingerprint).distinct)
            let (next, isNew) = plan.take(.complete(handshake.result, identity: identity, hasBadStaple: staple != nil))
            if isNew { keep(certificates, staple: staple) }
            follow(next)
        case .speaksNoHTTP:
            guard offersHTTP else {
                return fail("the server demands an application protocol other than h2 and http/1.1")
            }
            offersHTTP = false
            closeSocket()
            connect()
        case .refused(let cause): take(.refused(cause), after: handshake)
        case .otherVersion(let cause): take(.otherVersion(cause), after: handshake)
        case .failed(let cause): take(.failed(cause), after: handshake)
        }
    }

    private func take(_ failure: Answer, after handshake: Handshake) {
        let unproved = handshake.certificates.first.map {
            Answer.unproved(failure.cause, isRepeat: leaves.contains($0.fingerprint))
        }
        follow(plan.take(unproved ?? failure).step)
    }

    private func follow(_ step: ProbePlan.Step) {
        closeSocket()
        if case .send = step { return connect() }
        for index in served.indices {
            (served[index].limits, served[index].negotiated) = (plan.limits, plan.negotiated)
        }
        // The order in which they were asked for varies.
        served.sort { $0.chain?.leaf.key.kind.family ?? "" < $1.chain?.leaf.key.kind.family ?? "" }
        if case .fail(let failure) = step {
            served.append(Served(address: route.label, failure: failure, proxy: proxyLabel))
        }
        isDone = true
    }

    private func keep(_ certificates: [RawCertificate], staple: StapleFault?) {
        var seen = Served(address: route.label, proxy: proxyLabel, staple: staple)
        do { seen.chain = try reader.chain(of: certificates) } catch { seen.failure = .noHandshake(error.description) }
        served.append(seen)
        leaves.append(certificates.first?.fingerprint)
    }

    /// A chain that cannot be read is reported where it is kept.
    private func fault(of staple: [UInt8], sentWith certificates: [RawCertificate]) -> StapleFault? {
        guard !staple.isEmpty, let chain = try? reader.chain(of: certificates) else { return nil }
        return reader.answer(staple, for: chain)?.fault(at: Date())
    }

    private func connectionFailed(_ code: Int32) {
        guard route.addresses.count > 1 else {
            let cause = (route.tunnel == nil ? "" : "cannot reach the proxy: ") + systemError(code)
            return served.isEmpty || code != ECONNRESET ? fail(cause) : follow(plan.take(.failed(cause)).step)
        }
        closeSocket()
        route.addresses.removeFirst()
        connect()
    }

    private func fail(_ cause: String) { follow(plan.ending(by: cause)) }

    private var proxyLabel: String? { route.tunnel?.proxy.address.description }

    /// An error in sending shows again in the next read, with whatever the server said last.
    private func flush() {
        if !output.isEmpty {
            let count = send(socket, output, output.count, Int32(MSG_NOSIGNAL))
            if count >= 0 { output.removeFirst(count) } else if errno != EAGAIN && errno != EINTR { output = [] }
        }
        poller.watch(socket, read: true, write: !output.isEmpty)
    }

    /// Holds the bytes back for the packet that ends the stream, so that both travel as one.
    private func sendLast() {
        send(socket, output, output.count, Int32(MSG_NOSIGNAL | MSG_MORE))
        shutdown(socket, Int32(SHUT_WR))
    }

    private func closeSocket() {
        // Frees the handshake, which a slow address of the same host would otherwise keep.
        phase = .connecting
        guard socket >= 0 else { return }
        poller.forget(closing: socket)
        socket = -1
    }
}
