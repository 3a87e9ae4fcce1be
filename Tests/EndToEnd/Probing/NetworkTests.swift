import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

struct NetworkTests {
    let site = try! Site()

    @Test func everyLineOfTheHostsFileIsProbed() throws {
        let first = try LabServer(site.chain)
        let second = try LabServer(try site.renewed(), address: "127.0.0.2", port: first.address.port)
        try site.scratch.write("hosts", "127.0.0.1 api.test\n127.0.0.3 other.test\n127.0.0.2 node2 API.test\n")
        let check =
            "\(pinwatchPath) check api.test:\(second.address.port) --pin \(site.leaf.pin) --ca-file roots.pem --format json"
        let result = try site.scratch.run([
            "unshare", "--map-root-user", "--mount", "sh", "-c", "mount --bind hosts /etc/hosts && " + check,
        ])
        #expect(result.outcomes == ["connects", "refused"])
    }

    func check(_ flags: String, environment: [String: String] = [:]) throws -> Finished {
        try site.scratch.json("check --pin \(site.leaf.pin) --ca-file roots.pem \(flags)", environment: environment)
    }

    @Test func everyAddressInDNSIsProbedAndOneStaleNodeIsALockout() throws {
        let (port, dnsPort) = (try freePort(), try freePort())
        let nodes = [
            try LabServer(site.chain, port: port), try LabServer(try site.renewed(), address: "127.0.0.2", port: port),
            try LabServer(site.chain, address: "::1", port: port),
        ]
        let flags =
            "-k -C /dev/null -R -h -z -a 127.0.0.1 -p \(dnsPort) --pid-file= --local=/test/ --host-record=api.test,127.0.0.1,::1 --host-record=api.test,127.0.0.2"
        let dns = try site.scratch.serve(["dnsmasq"] + flags.split(separator: " ").map(String.init), port: dnsPort)
        defer { withExtendedLifetime((dns, nodes)) {} }
        let result = try check("api.test:\(port) absent.test --dns 127.0.0.1:\(dnsPort)")
        #expect(result.json["observations"].list.texts("address") == nodes.map(\.address.description) + [""])
        #expect(result.outcomes == ["connects", "refused", "connects", "unknown"])
        #expect(result.findings("lockout").texts("address") == ["127.0.0.2:\(port)"])
        #expect(result.problems == ["critical lockout", "critical unreachable", "warning nodes-disagree"])
        #expect(result.json["observations"][3]["error"] == "the name does not exist in DNS")
    }

    @Test func aNameServerThatNeverAnswersEndsAtTheDeadline() throws {
        let port = try freePort()
        let silent = socket(AF_INET, Int32(SOCK_DGRAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
        defer { close(silent) }
        try #require(IPAddress("127.0.0.1")?.withSocketAddress(port: port) { bind(silent, $0, $1) } == 0)
        let result = try check("api.test --dns 127.0.0.1:\(port) --timeout 0.4")
        #expect(result.code == 2 && result.json["observations"][0]["error"].text.lowercased().contains("time"))
    }

    @Test func eachWayOfFailingHasItsCauseAndTheRestAreJudged() throws {
        let good = try LabServer(site.chain)
        let faulty: [(Listener, String)] = [
            (try Listener { _ in sleep(20) }, "timed out after 3 s in the TLS handshake"),
            (
                try Listener { socket in
                    for byte in [22, 3, 3, 16, 0] + [UInt8](repeating: 2, count: 300) where writeAll([byte], to: socket)
                    { usleep(100_000) }
                }, "timed out"
            ),
            (
                try Listener { socket in
                    writeAll(Array("SSH-2.0-test\r\n".utf8), to: socket)
                    sleep(5)
                }, "does not speak TLS"
            ),
            (
                try Listener { socket in
                    var buffer = [UInt8](repeating: 0, count: 1)
                    var abort = linger(l_onoff: 1, l_linger: 0)
                    _ = read(socket, &buffer, 1)
                    setsockopt(socket, SOL_SOCKET, SO_LINGER, &abort, 8)
                }, "during the TLS handshake"
            ),
        ]
        let closed = "127.0.0.1:\(try freePort())"
        let causes = faulty.map { ($0.address.description, $1) } + [(closed, "connection refused")]
        let connect = (causes.map(\.0) + [good.address.description]).map { "--connect \($0)" }.joined(separator: " ")
        let result = try check("api.test \(connect) --timeout 3 --fail-on critical")
        let observations = result.json["observations"].list
        for (address, cause) in causes {
            #expect(
                observations.first { $0["address"].text == address }?["error"].text.contains(cause) == true, "\(cause)")
        }
        #expect(result.outcomes.sorted() == ["connects"] + causes.map { _ in "unknown" })
        #expect(result.problems == ["warning unreachable"] && result.code == 1)
        #expect(try check("api.test --connect \(closed)").problems == ["critical unreachable"])
        withExtendedLifetime((good, faulty)) {}
    }

    /// The relay swaps the public key in the certificate for another, as a server with a copied certificate would.
    @Test func aServerWithoutItsCertificatesKeyIsNotBelieved() throws {
        let thief = try site.renewed()
        try site.scratch.write("thief", chain: thief)
        let port = try freePort()
        let server = try site.scratch.opensslServer("thief", port: port, "-tls1_2")
        func point(_ der: [UInt8]) -> [UInt8] {
            Array(der[der.firstRange(of: [3, 0x42, 0, 4])!.upperBound...].prefix(64))
        }
        let (own, stolen) = (point(thief[0].der), point(site.leaf.der))
        let relay = try Listener { client in
            let upstream = connectedSocket(port)
            defer { close(upstream) }
            var buffer = [UInt8](repeating: 0, count: 16_384)
            let hello = max(0, read(client, &buffer, 16_384))
            writeAll(Array(buffer[..<hello]), to: upstream)
            var flight: [UInt8] = []
            while flight.suffix(4) != [14, 0, 0, 0], case let count = read(upstream, &buffer, 16_384), count > 0 {
                flight += buffer[..<count]
            }
            writeAll(flight.replacing(own, with: stolen), to: client)
            _ = read(client, &buffer, 16_384)
        }
        let result = try check("api.test --connect \(relay.address)")
        #expect(
            result.outcomes == ["unknown"]
                && result.json["observations"][0]["error"].text.contains("signature is wrong"))
        withExtendedLifetime((server, relay)) {}
    }

    @Test func aProxyIsUsedUnlessBypassed() throws {
        let (server, port) = (try LabServer(site.chain), try freePort())
        try site.scratch.write("proxy.conf", "Port \(port)\nListen 127.0.0.1\nBasicAuth ops hunter2\n")
        let proxy = try site.scratch.serve(["tinyproxy", "-d", "-c", "proxy.conf"], port: port)
        defer { withExtendedLifetime((proxy, server)) {} }
        func observe(_ password: String, bypass: String = "") throws -> Tree {
            let environment = ["HTTPS_PROXY": "http://ops:\(password)@127.0.0.1:\(port)", "no_proxy": bypass]
            let result = try check("api.test --connect \(server.address)", environment: environment)
            #expect(!(result.out + result.err).contains(password))
            return result.json["observations"][0]
        }
        let through = try observe("hunter2", bypass: "pi.test")
        #expect(through["proxy"].text == "127.0.0.1:\(port)" && through["verdicts"][0]["outcome"] == "connects")
        #expect(try observe("mistaken")["error"].text.hasPrefix("the proxy refused the tunnel with status 40"))
        for bypass in ["x.example, .test", "127.0.0.0/8", "*"] {
            #expect(try observe("mistaken", bypass: bypass)["error"] == .null)
        }
    }

    @Test func manyEndpointsFitInFewOpenFiles() throws {
        let server = try LabServer(try site.renewed(key: site.leaf.key, names: ["*.api.test"]))
        let hosts = (0..<400).map { "h\($0).api.test" }.joined(separator: " ")
        let command =
            "ulimit -n 64; \(pinwatchPath) check \(hosts) --pin \(site.leaf.pin) --ca-file roots.pem --connect \(server.address) --timeout 60"
        #expect(try site.scratch.shell(command).contains("OK: no problem found; 1 release judged at 400 endpoints."))
        withExtendedLifetime(server) {}
    }

    @Test func theSystemStoreIsAFolderOrABundle() throws {
        let server = try LabServer(site.chain)
        try site.scratch.shell("mkdir store && cp roots.pem store && openssl rehash store")
        for (environment, code) in [(["SSL_CERT_DIR": "store"], 0), (["SSL_CERT_FILE": "roots.pem"], 0), ([:], 2)] {
            let result = try site.scratch.pinwatch(
                "check api.test --pin \(site.root.pin) --connect \(server.address)", environment: environment)
            #expect(result.code == code && result.out.contains("Roots: this machine's store"))
        }
    }
}
