import Foundation
import Lab
import Support
import Testing

@testable import Samples

/// The CA's renewal information, from a stand-in, since Debian 12's Pebble has none.
struct RenewalWindowTests {
    let site = try! Site()
    let authority: Receiver
    let server: LabServer
    /// The certificate's identifier, as another implementation makes it.
    let query: String

    init() throws {
        var request = LabCertificate.Request.server(["api.test"])
        request.extensions["authorityKeyIdentifier"] = "DER:30:06:80:04:FB:FF:01:02"
        let chain = [try site.issuer.issue(request, key: site.leaf.key), site.issuer]
        authority = try Receiver(in: site.scratch)
        server = try LabServer(chain)
        try site.certbot(versions: [chain], "key_type = ecdsa\nreuse_key = True\nserver = \(authority.url)/directory")
        query =
            try "info/-_8BAg."
            + site.scratch.shell(
                """
                /usr/bin/python3 -c 'import base64; from cryptography import x509
                serial = x509.load_pem_x509_certificate(open("le/live/api.test/fullchain.pem", "rb").read()).serial_number
                print(base64.urlsafe_b64encode(serial.to_bytes(serial.bit_length() // 8 + 1, "big")).decode().strip("="))'
                """
            ).trimmed
        try authority.reply(
            to: "directory", with: JSON(["body": JSON(["renewalInfo": authority.url + "/info"])]).compact)
        try configure()
    }

    func configure(_ settings: String = "") throws {
        try site.configure(
            "state: state.db\nendpoints: [{ host: api.test, connect: \"\(server.address)\", renewal: le, \(settings) }]"
        )
    }

    func answer(inDays days: Double, pause: Int) throws {
        let window = JSON(["start": Date() + days * .day, "end": Date() + (days + 1) * .day])
        try authority.reply(
            to: query,
            with: JSON(["headers": JSON(["Retry-After": String(pause)]), "body": JSON(["suggestedWindow": window])])
                .compact)
    }

    @Test func theForecastUsesItAndTheCAIsNotAskedAgain() throws {
        try answer(inDays: 50, pause: 3600)
        let renewal = try site.scratch.json("forecast").json["events"].list.first { $0["kind"] == "renewal" }
        #expect(renewal?["date"].text.hasPrefix((Date() + 50 * .day).day.description) == true)
        #expect(try site.scratch.json("check").problems == [] && authority.requests("/" + query).count == 1)
    }

    @Test func aWindowThatMovesEarlierWarns() throws {
        try answer(inDays: 60, pause: 1)
        #expect(try site.scratch.json("check").problems == [])
        try answer(inDays: 45, pause: 3600)
        // The shortest pause is a minute.
        let later = try site.scratch.run(["faketime", "-f", "+2m", pinwatchPath, "check", "--format", "json"])
        #expect(later.problems == ["warning renewal-moved"])
        authority.stop()
        #expect(try site.scratch.json("renewal").problems == ["warning renewal-moved"])
    }

    @Test(arguments: [#"{"status": 404}"#, #"{"body": "{}"}"#, #"{"status": 429, "headers": {"Retry-After": "3600"}}"#])
    func aFailedQueryIsOnlyANote(reply: String) throws {
        try authority.reply(to: query, with: reply)
        for _ in 1...2 {
            let result = try site.scratch.json("check")
            #expect(result.code == 0 && result.findings("ari-unavailable").count == 1)
        }
        #expect(authority.requests("/" + query).count == (reply.contains("429") ? 1 : 2))
    }

    @Test func offlineCommandsAndNoneAskNobody() throws {
        for command in ["renewal", "gate --chain site.pem", "forecast --chain site.pem", "lint"] {
            try site.scratch.pinwatch(command)
        }
        try configure("acme_directory: none")
        #expect(try site.scratch.json("check").code == 0 && authority.requests("/directory").isEmpty)
    }
}
