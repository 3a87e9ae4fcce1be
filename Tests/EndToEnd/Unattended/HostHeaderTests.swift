import Lab
import Testing

@testable import Samples

struct HostHeaderTests: UsualWatchedSite {
    let setUp = try! UsualSetUp()

    @Test func aLoopbackListenerWithNoTokenAnswersOnlyUnderItsOwnNames() throws {
        try configure("allowed_hosts: [Pins.Example.test]")
        let daemon = try RunningDaemon(in: site.scratch)
        func status(_ name: String, _ path: String = "/metrics") throws -> Int {
            try daemon.get(path, "-H", "Host: \(name)").status
        }
        for own in ["localhost", "LOCALHOST:80", "127.0.0.2:1", "[::1]:7469", "pins.example.test:443"] {
            #expect(try status(own) == 200)
        }
        for foreign in ["other.test", "127.0.0.1.other.test", "other.test@localhost", "192.0.2.1"] {
            #expect(try status(foreign) == 403)
        }
        #expect(try status("other.test", "/healthz") == 200)
    }

    @Test(arguments: ["listen_without_token: true", "token: secret"])
    func anyNameDoesWithATokenOrWhenNoneIsWanted(setting: String) throws {
        try configure(setting)
        let daemon = try RunningDaemon(in: site.scratch)
        #expect(
            try daemon.get("/metrics", "-H", "Host: other.test", "-H", "Authorization: Bearer secret").status == 200)
    }
}
