import Documents
import Support

/// The client's side of what comes before TLS in a protocol with STARTTLS. It does no I/O.
struct PlainDialogue {
    enum Step: Equatable {
        case wait
        case send(String)
        /// The handshake may begin.
        case ready
    }

    private enum Stage { case greeting, capabilities, consent }

    /// The length, and the code that stands in place of a protocol version.
    private static let postgresRequest: [UInt8] = [0, 0, 0, 8, 0x04, 0xD2, 0x16, 0x2F]
    private static let quotedCharacters: Int = 100

    private let kind: StartTLS
    private let host: Host
    private var stage: Stage
    /// What the server has sent since the last command. For XMPP it is the whole stream.
    private var reply: [UInt8] = []
    private var received: Int = 0

    init(_ kind: StartTLS, host: Host) {
        self.kind = kind
        self.host = host
        stage = kind == .postgres ? .consent : .greeting
    }

    /// What the client sends first. Empty if the server speaks first.
    var opening: [UInt8] {
        switch kind {
        case .smtp, .imap: []
        case .postgres: PlainDialogue.postgresRequest
        case .xmpp:
            Array(
                "<stream:stream xmlns:stream='http://etherx.jabber.org/streams' xmlns='jabber:client' to='\(host)' version='1.0'>"
                    .utf8)
        }
    }

    /// What it is waiting for.
    var awaited: String {
        switch stage {
        case .greeting: "the \(kind.title) greeting"
        case .capabilities: "the \(kind.title) server's capabilities"
        case .consent: "the \(kind.title) server to agree to TLS"
        }
    }

    mutating func take(_ bytes: ArraySlice<UInt8>) throws(Failure) -> Step {
        received += bytes.count
        guard received <= Limits.plainDialogueBytes else {
            throw .system("the server sent over \(Limits.plainDialogueBytes >> 10) KiB without starting TLS")
        }
        reply += bytes
        return switch kind {
        case .smtp: try smtp()
        case .imap: try imap()
        case .xmpp: try xmpp()
        case .postgres: try postgres()
        }
    }

    private mutating func smtp() throws(Failure) -> Step {
        guard reply.prefix(3).allSatisfy({ (UInt8(ascii: "0")...UInt8(ascii: "9")).contains($0) }) else {
            throw otherProtocol
        }
        // Each line of a reply but the last has a dash after its code.
        guard let lines, let last = lines.last, last.dropFirst(3).first != "-" else { return .wait }
        guard last.hasPrefix(stage == .capabilities ? "250" : "220") else { throw refusal(last) }
        switch stage {
        case .greeting: return send("EHLO pinwatch.invalid\r\n", then: .capabilities)
        case .capabilities:
            guard lines.contains(where: { $0.dropFirst(4).trimmed.uppercased() == "STARTTLS" }) else { throw noOffer }
            return send("STARTTLS\r\n", then: .consent)
        case .consent: return .ready
        }
    }

    private mutating func imap() throws(Failure) -> Step {
        guard stage != .greeting || zip(reply, "* ".utf8).allSatisfy(==) else { throw otherProtocol }
        guard let lines, let last = lines.last else { return .wait }
        let words = lines.map { $0.uppercased().split { " []".contains($0) } }
        if let farewell = words.firstIndex(where: { $0.starts(with: ["*", "BYE"]) }) { throw refusal(lines[farewell]) }
        guard stage != .greeting else {
            guard words[0].starts(with: ["*", "OK"]) else { throw refusal(lines[0]) }
            return send("a CAPABILITY\r\n", then: .capabilities)
        }
        guard !last.hasPrefix("* ") else { return .wait }
        guard words[words.count - 1].dropFirst().first == "OK" else { throw refusal(last) }
        guard stage == .capabilities else { return .ready }
        guard words.joined().contains("STARTTLS") else { throw noOffer }
        return send("b STARTTLS\r\n", then: .consent)
    }

    private mutating func xmpp() throws(Failure) -> Step {
        let text = reply.filter { $0 > UInt8(ascii: " ") }
        guard text.first ?? UInt8(ascii: "<") == UInt8(ascii: "<") else { throw otherProtocol }
        guard text.last == UInt8(ascii: ">") else { return .wait }
        // The stream is a document that has not ended yet. It parses with an end tag whenever its last child is whole.
        let documents = [reply + "</stream:stream>".utf8, reply].lazy.compactMap {
            try? XML.root(of: InputFile(name: "", bytes: $0))
        }
        guard let stream = documents.first else { return .wait }
        if let error = stream.children(named: "error").first { throw refusal(error.children.first?.name ?? "error") }
        guard let features = stream.children(named: "features").first else { return .wait }
        guard !features.children(named: "starttls").isEmpty else { throw noOffer }
        guard stage == .consent else {
            stage = .consent
            return .send("<starttls xmlns='urn:ietf:params:xml:ns:xmpp-tls'/>")
        }
        guard stream.children(named: "failure").isEmpty else { throw refusal("failure") }
        return stream.children(named: "proceed").isEmpty ? .wait : .ready
    }

    private func postgres() throws(Failure) -> Step {
        if reply.isEmpty { return .wait }
        if reply.elementsEqual("S".utf8) { return .ready }
        if reply.elementsEqual("N".utf8) { throw noOffer }
        throw reply[0] == UInt8(ascii: "E")
            ? .system("the PostgreSQL server answered the request for TLS with an error") : otherProtocol
    }

    /// Nil while the last one is not whole.
    private var lines: [String]? {
        guard reply.last == UInt8(ascii: "\n") else { return nil }
        return reply.split { "\r\n".utf8.contains($0) }.map { String(decoding: $0, as: UTF8.self) }
    }

    private mutating func send(_ command: String, then next: Stage) -> Step {
        (stage, reply) = (next, [])
        return .send(command)
    }

    private var otherProtocol: Failure { .system("the server does not speak \(kind.title)") }
    private var noOffer: Failure { .system("the \(kind.title) server does not offer TLS") }

    private func refusal(_ answer: String) -> Failure {
        .system(
            "the \(kind.title) server answered \(answer.prefix(PlainDialogue.quotedCharacters).quoted) before TLS began"
        )
    }
}
