import Foundation
import Lab
import Support
import Testing

@testable import Samples

/// Each answer of `/probe` is of what is served and pinned at that moment.
struct ProbeRouteTests: WatchedSite {
    let site = try! Site()
    let server: LabServer
    let receiver: Receiver

    init() throws { (server, receiver) = (try LabServer(site.chain), try Receiver(in: site.scratch)) }

    func successes(_ daemon: RunningDaemon) throws -> Set<Bool> {
        Set(try (0..<4).map { _ in try daemon.get("/probe?target=api.test").body.contains("probe_success 1\n") })
    }

    @Test func theSameLeafWithoutItsIssuerFails() throws {
        try configure()
        let daemon = try RunningDaemon(in: site.scratch, "--stateless")
        #expect(try successes(daemon) == [true])
        try server.serve([site.leaf])
        #expect(try successes(daemon) == [false])
    }

    @Test func aChangeOfPinsShowsOnTheSameChain() throws {
        try configure()
        let daemon = try RunningDaemon(in: site.scratch, "--stateless")
        #expect(try successes(daemon) == [true])
        try configure(apps: "  - { name: shop, pins: [\(inline([strayPin(1), strayPin(2)]))] }")
        daemon.process.send(SIGHUP)
        try eventually("the new pins are used") { try successes(daemon) == [false] }
    }

    @Test func itsTimesMoveOn() throws {
        try configure()
        let daemon = try RunningDaemon(in: site.scratch, "--stateless")
        func lastSuccess() throws -> String? {
            try daemon.get("/probe?target=api.test").body.lines.first { $0.hasPrefix("pinwatch_last_success") }
        }
        let first = try lastSuccess()
        #expect(first != nil)
        try eventually("the time moves on") { try lastSuccess() != first }
    }
}
