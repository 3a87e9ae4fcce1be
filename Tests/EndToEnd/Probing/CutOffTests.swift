import Glibc
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

/// A server that hangs up with no TLS alert, when it is asked for its second certificate.
struct CutOffTests {
    let site = try! Site()

    /// `drops` gets each connection's number, from 1. The others are passed on to a server with an unpinned RSA key.
    func check(_ settings: String = "", drops: @escaping @Sendable (Int) -> Bool) throws -> Finished {
        let server = try LabServer(site.chain, try site.renewed(key: try LabKey(.rsa(bits: 2048))))
        let count = Locked(0)
        let front = try Listener { client in
            let number = count.withLock { count in
                count += 1
                return count
            }
            if !drops(number) { relay(client, to: server.address.port) }
        }
        try site.configure("endpoints: [{ host: api.test, connect: \"\(front.address)\", \(settings) }]")
        // With a new state file, the first hello asks for ECDSA.
        try site.scratch.shell("rm -f state.db")
        return try site.scratch.json("check --fail-on critical --state state.db")
    }

    @Test func itIsAskedAgain() throws {
        #expect(try check { $0 == 2 }.outcomes == ["connects", "refused"])
    }

    @Test func itIsAGapIfItLasts() throws {
        let result = try check { $0 > 1 }
        #expect(result.code == 1)
        #expect(result.findings("unreachable")[0]["fix"].text.contains("`serves: [ecdsa]`"))
    }

    @Test func theConfigCanCloseThatGap() throws {
        #expect(try check("serves: [ecdsa]") { $0 > 1 }.code == 0)
        #expect(try check("serves: [ecdsa, rsa]") { $0 > 1 }.code == 1)
    }

    @Test func aCertificateThatIsServedCountsWhateverTheConfigSays() throws {
        #expect(try check("serves: [ecdsa]") { _ in false }.code == 2)
    }
}
