import CAres
import Glibc
import Model
import Support
import System

/// Looks up A and AAAA records with c-ares, on its loop's thread.
final class Resolver {
    /// Both can be set: one record type may resolve while the other fails.
    struct Answer {
        var addresses: [IPAddress] = []
        /// The targets of its CNAMEs.
        var aliases: [String] = []
        var error: String?
    }

    private final class Lookup {
        var answer: Answer = Answer()
        var pending: Int = 2
        var absence: String = "the name has no address"
        let done: (Answer) -> Void

        init(done: @escaping (Answer) -> Void) { self.done = done }

        func finishOne(status: Int32, addresses: [IPAddress]) {
            answer.addresses += addresses
            if status == pw_ares_no_such_name {
                absence = "the name does not exist in DNS"
            } else if status != pw_ares_success, status != pw_ares_no_such_record {
                answer.error = "a DNS lookup failed: \(String(cString: ares_strerror(status)))"
            }
            pending -= 1
            guard pending == 0 else { return }
            if answer.addresses.isEmpty, answer.error == nil { answer.error = absence }
            done(answer)
        }
    }

    private static let initialised: Int32 = ares_library_init(ARES_LIB_INIT_ALL)

    private let poller: Poller
    private var channel: ares_channel?
    /// It reads only the hosts file.
    private var fileChannel: ares_channel?
    private(set) var sockets: Set<Int32> = []

    init(poller: Poller, servers: [HostPort], timeout: Double) {
        self.poller = poller
        var options = ares_options()
        // A lost packet is sent again well before the probe's deadline.
        options.timeout = Int32(max(50, min(2000, timeout * 1000 / 5)))
        options.sock_state_cb_data = Unmanaged.passUnretained(self).toOpaque()
        options.sock_state_cb = { data, socket, read, write in
            data.map { Unmanaged<Resolver>.fromOpaque($0).takeUnretainedValue() }?.watch(
                socket, read: read != 0, write: write != 0)
        }
        guard Resolver.initialised == pw_ares_success,
            ares_init_options(&channel, &options, ARES_OPT_SOCK_STATE_CB | ARES_OPT_TIMEOUTMS) == pw_ares_success
        else { return }
        var onlyFile = Array("f".utf8CString)
        onlyFile.withUnsafeMutableBufferPointer { lookups in
            options.lookups = lookups.baseAddress
            ares_init_options(&fileChannel, &options, ARES_OPT_LOOKUPS)
        }
        if !servers.isEmpty { ares_set_servers_ports_csv(channel, servers.map(\.description).joined(separator: ",")) }
    }

    /// Ends every lookup that is still open. Call it before letting go: c-ares calls back while it shuts down.
    func close() {
        for open in [channel, fileChannel].compactMap(\.self) { ares_destroy(open) }
        (channel, fileChannel) = (nil, nil)
    }

    /// `done` may be called before this returns.
    func resolve(_ host: Host, done: @escaping (Answer) -> Void) {
        guard let channel else { return done(Answer(error: "the DNS resolver could not be set up")) }
        let listed = hostsFile(host.name)
        if !listed.isEmpty { return done(Answer(addresses: listed)) }
        // RFC 6761 reserves these names for loopback, and they must never be sent to a name server.
        if (host.parents.last ?? host.name) == "localhost" {
            return done(Answer(addresses: [IPAddress("127.0.0.1")].compactMap(\.self)))
        }
        let lookup = Lookup(done: done)
        // One query for each family, because a joint one hides the failure of either. A name with a dot is
        // taken as absolute, as a phone would: this machine's search domains must not stand in for it.
        for family in [AF_INET, AF_INET6] {
            var hints = ares_addrinfo_hints(ai_flags: ARES_AI_NOSORT, ai_family: family, ai_socktype: 0, ai_protocol: 0)
            ares_getaddrinfo(
                channel, host.parents.isEmpty ? host.name : host.name + ".", nil, &hints,
                { data, status, _, result in
                    defer { if let result { ares_freeaddrinfo(result) } }
                    let lookup = data.map { Unmanaged<Lookup>.fromOpaque($0).takeRetainedValue() }
                    var link = result?.pointee.cnames
                    while let cname = link?.pointee {
                        if let name = cname.name { lookup?.answer.aliases.append(String(cString: name).lowercased()) }
                        link = cname.next
                    }
                    lookup?.finishOne(status: status, addresses: Resolver.addresses(from: result?.pointee.nodes))
                }, Unmanaged.passRetained(lookup).toOpaque())
        }
    }

    /// Handles a ready socket, or with none, the retries that are due.
    func process(_ socket: Int32 = ARES_SOCKET_BAD) {
        if let channel { ares_process_fd(channel, socket, socket) }
    }

    private func watch(_ socket: Int32, read: Bool, write: Bool) {
        poller.watch(socket, read: read, write: write)
        if read || write { sockets.insert(socket) } else { sockets.remove(socket) }
    }

    /// The addresses on all its lines. A lookup in the file alone calls back before it returns.
    private func hostsFile(_ name: String) -> [IPAddress] {
        guard let fileChannel else { return [] }
        var found: [IPAddress] = []
        var hints = ares_addrinfo_hints(ai_flags: ARES_AI_NOSORT, ai_family: AF_UNSPEC, ai_socktype: 0, ai_protocol: 0)
        withUnsafeMutablePointer(to: &found) { list in
            ares_getaddrinfo(
                fileChannel, name, nil, &hints,
                { data, _, _, result in
                    data?.assumingMemoryBound(to: [IPAddress].self).pointee = Resolver.addresses(
                        from: result?.pointee.nodes)
                    if let result { ares_freeaddrinfo(result) }
                }, list)
        }
        return found.distinct
    }

    private static func addresses(from first: UnsafeMutablePointer<ares_addrinfo_node>?) -> [IPAddress] {
        guard let first else { return [] }
        return sequence(first: first.pointee) { $0.ai_next?.pointee }.compactMap { node in
            let raw = UnsafeRawBufferPointer(start: node.ai_addr, count: Int(node.ai_addrlen))
            return IPAddress(bytes: Array(node.ai_family == AF_INET ? raw[4..<8] : raw[8..<24]))
        }
    }
}
