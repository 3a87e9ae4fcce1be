import Lab
import Support
import Testing

@testable import Samples

/// A slip beside a secret is refused, and the secret is not printed.
struct SecretTests {
    static let secret = "T0SECRET0VALUE"
    let site = try! Site()

    @Test(arguments: [
        "type: slack, url:https://chat.test/SECRET", "type: slack url:https://chat.test/SECRET",
        "type: slack, url_env: 'https://chat.test/SECRET'",
        "type: slack, url_file: 'https://chat.test/SECRET'", "type: pagerduty, routing_key_env: SECRET",
        "type: pagerduty, routing_key_credential: SECRET",
        "type: pagerduty, routing_key SECRET", "type: pagerduty, routing_key: a,SECRET",
        "type: pagerduty, SECRET, SECRET",
        "type: slack, url: 'chat.test/SECRET'", "type: pagerduty, routing_key: a, remind: SECRET",
    ])
    func inAChannel(entry: String) throws {
        try site.configure("alerts: [{ \(entry.replacing("SECRET", with: SecretTests.secret)) }]")
        let result = try site.scratch.pinwatch("alerts test")
        #expect(result.code == 3)
        #expect(result.err.hasPrefix("pinwatch: pinwatch.yaml:4: "))
        #expect(!result.err.contains(SecretTests.secret))
    }

    @Test func aNameThatIsPlainlyOneIsShown() throws {
        try site.configure("alerts: [{ type: slack, url_env: SLACK_URL }]")
        #expect(try site.scratch.pinwatch("alerts test").err.contains("SLACK_URL is not set"))
    }

    @Test(arguments: ["endpoints: [{ host: api.test, next_key: KEY }]", "compromised_keys: [KEY]", "endpoints: [KEY]"])
    func aPrivateKeyWhereItsFileOrPinBelongs(setting: String) throws {
        let lines = site.backup.pem.lines
        for pasted in [site.backup.pem, lines.filter { !$0.hasPrefix("-") }.joined()] {
            try site.configure(setting.replacing("KEY", with: pasted.json.compact))
            let result = try site.scratch.json("gate --chain site.pem")
            #expect(result.code == 3)
            #expect(!(result.out + result.err).contains(lines[1].suffix(14)))
        }
    }
}
