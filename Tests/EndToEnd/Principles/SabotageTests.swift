import Foundation
import Lab
import Support
import Testing

@testable import Samples

/// "Fine" must be earned, and a problem ends only on evidence: each input and each peer is broken in turn.
struct SabotageTests {
    typealias Question = FullSite.Question

    enum Damage: CaseIterable { case deleted, emptied, truncated, closed, hollow }

    struct Input: Sendable, CustomTestStringConvertible {
        let path: String
        /// The questions that rest on it.
        let questions: [Question]
        /// A shell command that prints a well-formed file of its kind, which lacks what matters.
        let hollow: String
        /// What leaves it as it should be.
        var harmless: [Damage] = []
        var testDescription: String { path }

        /// The finding, or the error, by which the first of its questions must name the damage.
        func answers(to damage: Damage) -> [String] {
            let isPins = questions == SabotageTests.ofPins
            return switch path {
            case "pinwatch.yaml": [damage == .deleted ? "needs a config" : path]
            case "next.pem", "next.key", "planned.key": [path]
            case "url": [damage == .truncated ? "FAILED" : path]
            case "state.db": [damage == .closed || damage == .truncated ? path : "remote pin set"]
            case "code/Net.kt": [damage == .closed || damage == .truncated ? "pins-unreadable" : "pins-missing"]
            case "letsencrypt/cli.ini" where damage == .truncated: ["hook-ineffective"]
            case _ where isPins: ["pins-unreadable"] + (damage == .hollow ? ["pins-missing"] : [])
            case "roots.pem", "old-roots.pem": [damage == .hollow ? "invalid-chain" : path]
            case "signing.pub": [damage == .hollow ? "pinset-refused" : path]
            case "backup.key": ["file-unreadable"]
            case "tls/fullchain.pem", "tls/privkey.pem": ["file-unreadable", "not-installed", "key-mismatch"]
            default: ["renewal-unknown", "renewal-will-rekey", "renewal-will-fail"]
            }
        }
    }

    static let ofChains: [Question] = [.check, .report, .gate, .hook, .rotate, .forecast]
    static let ofPins: [Question] = ofChains + [.renewal, .lint, .ct]
    static let ofRenewals: [Question] = [.check, .report, .renewal, .forecast]
    static let noKey = "openssl ecparam -name prime256v1"
    static let otherCertificate =
        "openssl req -x509 -key next.key -subj /CN=other.test -addext subjectAltName=DNS:other.test"
    static let noSavedPins = "jq '.releases[].sources[].policies = []'"

    static let inputs: [Input] = [
        Input(path: "pinwatch.yaml", questions: Question.allCases, hollow: "echo 'endpoints: [api.test]'"),
        Input(path: "Info.plist", questions: ofPins, hollow: "echo '<plist><dict/></plist>'"),
        Input(path: "config.xml", questions: ofPins, hollow: "echo '<network-security-config/>'"),
        Input(path: "code/Net.kt", questions: ofPins, hollow: "echo 'val client = OkHttpClient()'"),
        Input(
            path: "Shop.ipa", questions: ofPins,
            hollow: "echo '<plist><dict/></plist>' >Payload/Shop.app/Info.plist; zip -qr - Payload | cat"),
        Input(path: "saved/1.json", questions: ofPins, hollow: noSavedPins + " original"),
        Input(path: "fleet.json", questions: ofPins, hollow: noSavedPins + " original"),
        Input(path: "users.csv", questions: ofPins, hollow: "echo version,users"),
        Input(path: "systems.csv", questions: ofPins, hollow: "echo version,users"),
        Input(path: "roots.pem", questions: ofChains, hollow: otherCertificate),
        Input(path: "old-roots.pem", questions: ofChains, hollow: otherCertificate),
        Input(path: "signing.pub", questions: ofChains + [.renewal], hollow: "openssl pkey -in next.key -pubout"),
        Input(path: "backup.key", questions: [.check, .report, .lint, .forecast], hollow: noKey),
        Input(path: "planned.key", questions: [.rotate], hollow: noKey),
        Input(path: "le/renewal/api.test.conf", questions: ofRenewals, hollow: "echo 'version = 2.1.0'"),
        Input(path: "letsencrypt/cli.ini", questions: ofRenewals, hollow: "echo 'quiet = true'"),
        Input(path: "le/live/api.test/fullchain.pem", questions: ofRenewals, hollow: otherCertificate),
        Input(path: "le/live/api.test/privkey.pem", questions: ofRenewals, hollow: noKey),
        Input(path: "tls/fullchain.pem", questions: [.check, .report, .renewal], hollow: otherCertificate),
        Input(path: "tls/privkey.pem", questions: [.check, .report, .renewal], hollow: noKey, harmless: [.closed]),
        Input(
            path: "state.db", questions: [.gate],
            hollow: "python3 -c 'import sqlite3; sqlite3.connect(\"empty.db\").execute(\"vacuum\")'; cat empty.db"),
        Input(path: "url", questions: [.alerts], hollow: "echo http://"),
        Input(path: "next.pem", questions: [.gate, .hook], hollow: "cat next.key"),
        Input(path: "next.key", questions: [.hook], hollow: noKey),
    ]

    let full = try! FullSite()

    /// Runs `body` while the input is damaged.
    func damaging(_ input: Input, _ damage: Damage, _ body: () throws -> Void) throws {
        let script =
            switch damage {
            case .deleted: "rm $file"
            case .emptied: ": >$file"
            case .truncated: "truncate -s $(($(wc -c <$file) / 2)) $file"
            case .closed: "chmod 0 $file"
            case .hollow: "(\(input.hollow)) >hollow; cp hollow $file"
            }
        let path = try full.scratch.shell("file=$(realpath \(input.path)); echo $file; cp $file original; \(script)")
            .trimmed
        // The hook would go by the last config that loaded.
        try full.scratch.shell("rm -f .last-good-config-*")
        try body()
        try full.scratch.shell("rm -f \(path); cp original \(path)")
    }

    @Test func theSoundSetUpIsFine() throws {
        for question in Question.allCases {
            let result = try full.ask(question)
            #expect(result.code == 0, "\(question): \(result.out)\(result.err)")
        }
    }

    @Test func theSameInputGivesTheSameOutputInEveryRun() throws {
        try full.openProblems()
        let at = (Date() + .hour).iso
        for question in [Question.check, .gate, .rotate, .renewal, .forecast, .lint] {
            let outputs = try (1...6).map { _ in try full.ask(question, " --format json --at \(at)").out }
            #expect(outputs[0].contains("\"findings\""))
            #expect(Set(outputs).count == 1, "\(question)")
        }
    }

    @Test(arguments: inputs)
    func noQuestionThatRestsOnABrokenInputIsFine(input: Input) throws {
        try #require(try full.ask(.check).code == 0)
        for damage in Damage.allCases where !input.harmless.contains(damage) {
            try damaging(input, damage) {
                for question in input.questions {
                    let result = try full.ask(question)
                    let said = "\(damage), \(question): \(result.out)\(result.err)"
                    #expect((1...3).contains(result.code), "\(said)")
                    if question == input.questions[0] {
                        #expect(input.answers(to: damage).contains(where: said.contains), "\(said)")
                    }
                    guard question == .hook else { continue }
                    #expect(
                        try full.scratch.read("trial/fullchain.pem") == full.site.chain.pem,
                        "\(damage): a new key was installed")
                }
            }
        }
    }

    @Test(arguments: inputs.filter { $0.questions.contains(.gate) && $0.path != "next.pem" })
    func noGapHoldsBackARenewalThatKeepsTheKey(input: Input) throws {
        try #require(try full.ask(.check).code == 0)
        let renewed = try full.site.renewed(key: full.site.leaf.key)
        try full.scratch.write("next", chain: renewed)
        // Roots that are whole and lack the chain's own are no gap: by them, the chain is not valid.
        for damage in Damage.allCases where damage != .hollow || input.path != "roots.pem" {
            try damaging(input, damage) {
                let result = try full.ask(.hook, " --config pinwatch.yaml")
                #expect(
                    try full.scratch.read("trial/fullchain.pem") == renewed.pem, "\(damage): \(result.out)\(result.err)"
                )
            }
        }
    }

    @Test(arguments: inputs)
    func noBrokenInputResolvesAProblem(input: Input) throws {
        try full.openProblems()
        for damage in Damage.allCases {
            try damaging(input, damage) { _ = try full.ask(.check) }
            #expect(full.falselyResolved == [], "\(damage)")
        }
        _ = try full.ask(.check)
        #expect(full.falselyResolved == [])
    }

    @Test(
        arguments: inputs.filter {
            $0.questions.contains(.check) && !["pinwatch.yaml", "letsencrypt/cli.ini"].contains($0.path)
        })
    func theDaemonNoticesALostInputAndItsReturn(input: Input) throws {
        let daemon = try RunningDaemon(in: full.scratch, environment: full.environment)
        try daemon.waitFor(status: "ok")
        try damaging(input, .deleted) {
            try eventually("an alert is sent") { !full.receiver.alerts().isEmpty }
            #expect(daemon.status.json["status"] != "ok")
            guard input.questions.contains(.hook) else { return }
            #expect(try daemon.get("/probe?target=api.test").body.contains("probe_success 0"))
        }
        try daemon.waitFor(status: "ok")
    }

    @Test func theDaemonResolvesNothingWhileItsInputsAreLost() throws {
        try full.openProblems()
        let daemon = try RunningDaemon(in: full.scratch, environment: full.environment)
        try daemon.waitForProbes(1)
        try full.scratch.shell(
            "rm -r Info.plist config.xml code Shop.ipa saved fleet.json users.csv signing.pub backup.key le/renewal tls"
        )
        try eventually("it has read them again") { daemon.status.json["errors"].list.count >= 10 }
        try daemon.waitForProbes(2)
        try eventually("all is sent") { try daemon.get("/metrics").body.contains("pending{channel=\"webhook\"} 0") }
        #expect(full.falselyResolved == [])
    }

    enum Peer: CaseIterable {
        case serverDown, serverHangsUp, proxyDown, nameServerDown, setUnavailable, setEmpty, setGarbled,
            feedUnavailable, feedGarbled, webhookRefuses

        var questions: [Question] {
            switch self {
            case .serverDown, .serverHangsUp, .proxyDown, .nameServerDown: [.check, .report, .rotate, .forecast, .ct]
            case .setUnavailable, .setEmpty, .setGarbled: [.check, .report, .hook, .rotate, .forecast]
            case .feedUnavailable, .feedGarbled: [.ct]
            case .webhookRefuses: [.alerts]
            }
        }
    }

    /// Returns the flags that lead to the broken peer, and a listener that must be kept.
    func sabotage(_ peer: Peer) throws -> (flags: String, listener: Listener?) {
        switch peer {
        case .serverDown: full.server = nil
        case .serverHangsUp:
            let listener = try Listener { _ in }
            return (" --connect \(listener.address)", listener)
        case .proxyDown: full.environment["HTTPS_PROXY"] = "127.0.0.1:\(try freePort())"
        case .nameServerDown: return (" --connect node.test --dns 127.0.0.1:\(try freePort()) --timeout 0.3", nil)
        case .setUnavailable: try full.receiver.reply(to: "set", with: #"{"status": 503}"#)
        case .setEmpty: try full.receiver.reply(to: "set", with: #"{"body": ""}"#)
        case .setGarbled: try full.receiver.reply(to: "set", with: #"{"body": "<html>Sign in</html>"}"#)
        case .feedUnavailable: try full.receiver.reply(to: "v1/issuances", with: #"{"status": 503}"#)
        case .feedGarbled: try full.receiver.reply(to: "v1/issuances", with: #"{"body": "{}"}"#)
        case .webhookRefuses: try full.receiver.reply(to: "hook", with: #"{"status": 500}"#)
        }
        return ("", nil)
    }

    @Test(arguments: Peer.allCases)
    func noQuestionThatRestsOnABrokenPeerIsFine(peer: Peer) throws {
        try #require(try full.ask(.check).code == 0)
        let (flags, listener) = try sabotage(peer)
        for question in peer.questions {
            let result = try full.ask(question, flags)
            #expect((1...3).contains(result.code), "\(question): \(result.out)\(result.err)")
        }
        withExtendedLifetime(listener) {}
    }

    @Test(arguments: Peer.allCases)
    func noBrokenPeerResolvesAProblem(peer: Peer) throws {
        try full.openProblems()
        let (flags, listener) = try sabotage(peer)
        #expect(try full.ask(.check, flags).code == 2)
        #expect(full.falselyResolved == [])
        withExtendedLifetime(listener) {}
    }
}
