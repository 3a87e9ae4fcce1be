import Lab
import Support
import Testing

@testable import Samples

/// The application protocols that a probe offers.
struct ProtocolTests {
    let site = try! Site()

    @Test(arguments: ["h2", "mqtt"])
    func itOffersWhatPhonesDoAndStillJudgesAServerThatTakesNeither(spoken: String) throws {
        let port = try freePort()
        try site.scratch.write("issuer.pem", site.issuer.pem)
        let command =
            "stdbuf -oL openssl s_server -www -accept 127.0.0.1:\(port) -cert site.pem -key site.key -cert_chain issuer.pem -alpn \(spoken)"
        let server = try site.scratch.serve(command.split(separator: " ").map(String.init), port: port)
        try site.configure()
        #expect(try site.scratch.json("check api.test --connect 127.0.0.1:\(port)").outcomes == ["connects"])
        try eventually("the server has logged the offer") {
            server.out.contains("advertised by the client: h2, http/1.1")
        }
    }
}
