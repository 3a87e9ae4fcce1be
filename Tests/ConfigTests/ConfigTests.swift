import Config
import Model
import Support
import Testing

struct ConfigTests {
    func read(_ text: String) throws -> Config {
        try Config(
            InputFile(name: "pinwatch.yaml", bytes: Array(text.utf8)),
            channels: [ServiceForm(type: "bell", secrets: ["url"], optional: ["tone"])])
    }

    @Test(arguments: [
        ("apps: [", "pinwatch.yaml:2: is not valid YAML"),
        ("endpoints: []", "pinwatch.yaml:1: the config needs `apps`"),
        ("apps:\n  - name: a\n    pnis: x", "pinwatch.yaml:3: unknown key \"pnis\" in an app; did you mean \"pins\"?"),
        ("apps:\n  - { name: a, pins: x, share: 120 }", "pinwatch.yaml:2: `share` must be a percentage from 0 to 100"),
        (
            "apps:\n  - { name: a, pins: x, status: alive }",
            "pinwatch.yaml:2: unknown `status` \"alive\"; did you mean \"live\"?"
        ),
        ("apps:\n  - { name: a, pins: x }\n  - { name: a, pins: y }", "pinwatch.yaml:3: the app \"a\" is listed twice"),
        ("apps: [{ name: a, pins: x }]\napps: []", "pinwatch.yaml:2: the key \"apps\" is given twice"),
        (
            "apps: [{ name: a, pins: x }]\nendpoints: [{ host: a b }]",
            "pinwatch.yaml:2: `host`: \"a b\" is not a host name"
        ),
        ("apps: " + String(repeating: "[", count: 5000), "is nested deeper than the limit of 64"),
        (
            "a0: &a0 [x, x]\n" + (1...40).map { "a\($0): &a\($0) [*a\($0 - 1), *a\($0 - 1)]" }.joined(separator: "\n"),
            "holds more than the limit"
        ),
    ])
    func aBadConfigNamesFilePlaceAndCause(config: String, message: String) throws {
        let error = #expect(throws: InputError.self) { try read(config) }
        #expect(error?.description.contains(message) == true)
    }

    @Test func aChannelIsReadByTheFormThatIsPassedIn() throws {
        let channel = try read("apps: [{ name: a, pins: x }]\nalerts: [{ type: bell, url_env: BELL, tone: low }]")
            .channels[0]
        let values = try channel.values(for: nil, environment: ["BELL": "https://bell.test"])
        #expect(values["url"] == ["https://bell.test"])
        #expect(values["tone"] == ["low"])
        #expect(throws: InputError.self) { try channel.values(for: nil, environment: [:]) }
    }

    @Test(arguments: ["{ type: horn, url: x }", "{ type: bell }", "{ type: bell, url: x, volume: 3 }"])
    func aChannelThatFitsNoFormIsRefusedAtItsLine(channel: String) {
        let error = #expect(throws: InputError.self) { try read("apps: [{ name: a, pins: x }]\nalerts: [\(channel)]") }
        #expect(error?.place.line == 2)
    }

    @Test(arguments: ["\r\n", "\n\n"]) func lineEndsChangeNothing(end: String) throws {
        let config = try read("\u{FEFF}apps:\n  - name: a\n    pins: x\nstate: s.db\n".replacing("\n", with: end))
        #expect(config.apps.map(\.name) == ["a"])
        #expect(config.state == "s.db")
    }
}
