import Lab
import Model
import Support
import System
import Testing

@testable import Samples

/// One address that hands its connections in turn to several servers.
struct PoolTests {
    let site = try! Site()
    let connections = Locked(0)
    let kept = Locked([LabServer]())

    func pool(_ servers: [LabServer], _ settings: String = "") throws -> Listener {
        kept.withLock { $0 += servers }
        return try pool(ports: servers.map(\.address.port), settings)
    }

    func pool(ports: [Int], apps: String? = nil, _ settings: String = "") throws -> Listener {
        let front = try Listener { [connections] client in
            let number = connections.withLock { count in
                count += 1
                return count
            }
            relay(client, to: ports[number % ports.count])
        }
        try site.configure(
            apps: apps, "state: state.db\nendpoints: [{ host: api.test, connect: \"\(front.address)\", \(settings) }]")
        return front
    }

    func servers(_ count: Int) throws -> [LabServer] { try (0..<count).map { _ in try LabServer(site.chain) } }

    /// How many connections a `check` makes.
    func cost() throws -> Int {
        let before = connections.withLock { $0 }
        try site.scratch.pinwatch("check")
        return connections.withLock { $0 } - before
    }

    @Test(arguments: 2...4)
    func aBadServerIsSeenSoonAndStaysReported(size: Int) throws {
        let front = try pool(try servers(size - 1) + [try LabServer(try site.renewed())])
        let runs = try (0..<10).map { _ in try site.scratch.json("check").problems }
        let told = runs.drop { !$0.contains("critical lockout") }
        #expect(told.count >= 4 && told.allSatisfy { $0.contains("critical lockout") })
        #expect(runs[9].contains("warning nodes-disagree"))
        withExtendedLifetime(front) {}
    }

    @Test func samplesShowAWholePoolInOneRun() throws {
        let front = try pool(try servers(6) + [try LabServer([site.leaf])], "samples: 7")
        let problems = try site.scratch.json("check").problems
        #expect(problems == ["critical invalid-chain", "warning incomplete-chain", "warning nodes-disagree"])
        withExtendedLifetime(front) {}
    }

    @Test func onlyAChangeCostsMoreHandshakes() throws {
        let server = try LabServer(site.chain)
        let front = try pool([server])
        #expect(try (0..<4).map { _ in try cost() } == [2, 2, 2, 2])
        try server.serve(try site.renewed(key: site.leaf.key))
        #expect(try [cost(), cost(), cost()] == [34, 2, 2])
        withExtendedLifetime(front) {}
    }

    @Test func aMendedPoolIsFineAgain() throws {
        let bad = try LabServer(try site.renewed())
        let front = try pool(try servers(2) + [bad], "samples: 3")
        #expect(try site.scratch.json("check").code == 2)
        try bad.serve(site.chain)
        #expect(try site.scratch.json("check").problems == [])
        withExtendedLifetime(front) {}
    }

    @Test func theHookWaitsForEveryServer() throws {
        let renewed = try site.renewed(key: site.leaf.key)
        let stale = try LabServer(site.chain)
        let front = try pool(try (0..<7).map { _ in try LabServer(renewed) } + [stale])
        try site.scratch.write("new", chain: renewed)
        let hook = "hook --chain new.pem --key new.key --install-to tls --then true --wait 1s"
        #expect(try !site.scratch.json(hook).findings("not-deployed").isEmpty)
        try stale.serve(renewed)
        #expect(try site.scratch.json(hook).code == 0)
        withExtendedLifetime(front) {}
    }

    func expectToldSteadily() throws {
        let codes = try (0..<10).map { _ in try site.scratch.pinwatch("check").code }
        let told = codes.drop { $0 != 2 }
        #expect(told.count >= 4 && told.allSatisfy { $0 == 2 }, "\(codes)")
    }

    @Test func aCertificateThatOnlyOneServerHasDoesNotComeAndGo() throws {
        let all = try servers(1) + [try LabServer(site.chain, try site.renewed(key: try LabKey(.rsa(bits: 2048))))]
        let front = try pool(all)
        try expectToldSteadily()
        #expect(try site.scratch.json("check").problems.contains("warning nodes-disagree"))
        withExtendedLifetime(front) {}
    }

    @Test func aServerWithoutTLS12DoesNotComeAndGo() throws {
        let (port, sound) = (try freePort(), try LabServer(site.chain))
        try site.scratch.write("issuer.pem", site.issuer.pem)
        let strict = try site.scratch.opensslServer("site", port: port, "-cert_chain issuer.pem -tls1_3")
        let front = try pool(
            ports: [port, sound.address.port],
            apps: "  - { name: shop, devices: android-9, pins: [\(inline(site.pins))] }")
        try expectToldSteadily()
        withExtendedLifetime((front, strict, sound)) {}
    }

    @Test func theHookTellsOfAServerThatSendsTheNewLeafWithoutItsChain() throws {
        let renewed = try site.renewed(key: site.leaf.key)
        let all = [try LabServer(renewed), try LabServer([renewed[0]])]
        let front = try pool(all)
        try site.scratch.write("new", chain: renewed)
        let result = try site.scratch.json("hook --chain new.pem --key new.key --install-to tls --then true --wait 1s")
        #expect(result.code == 2 && result.problems == ["critical invalid-chain"])
        withExtendedLifetime(front) {}
    }
}
