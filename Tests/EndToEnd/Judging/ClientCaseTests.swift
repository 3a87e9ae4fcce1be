import Foundation
import Lab
import Model
import Support
import Testing

import struct Fixtures.SeededRandom

@testable import Samples

/// Leaf L is signed by I, and I by the root R. O is another root. X is R's key signed by O, I2 is I's key signed
/// by O, and J is an unrelated CA under O.
private func cases() throws -> [(name: String, trial: Trial, expected: String)] {
    let (r, o) = (try LabCertificate(.authority("R")), try LabCertificate(.authority("O")))
    let (i, j) = (try r.issue(.authority("I")), try o.issue(.authority("J")))
    let (x, i2) = (try o.issue(.authority("R"), key: r.key), try o.issue(.authority("I"), key: i.key))
    let (past, yesterday) = (Date() - 50 * .day, Date() - .day)
    let expiredX = try o.issue(.authority("R").valid(from: past, to: yesterday), key: r.key)
    var request = LabCertificate.Request.server(["d.test", "a.d.test", "a.b.d.test"])
    var l = try i.issue(request)
    while !l.pin.base64.contains("+") { l = try i.issue(request) }
    let expired = try i.issue(request.valid(from: past, to: yesterday), key: l.key)
    let large = try i.issue(request, key: LabKey(.ec(curve: "P-521")))
    request.extensions["authorityInfoAccess"] = "caIssuers;URI:http://127.0.0.1:1/i.der"
    let pointing = try i.issue(request, key: l.key)

    func trial(
        _ entry: Trial.Entry..., served: [LabCertificate] = [l, i], trusted: [LabCertificate] = [r, o],
        host: String = "d.test"
    ) -> Trial {
        Trial(served: served, trusted: trusted, entries: entry, host: host)
    }
    func ca(_ certificate: LabCertificate) -> Trial.Entry { Trial.Entry(ca: [certificate.pin]) }
    func leaf(_ pins: any CustomStringConvertible...) -> Trial.Entry { Trial.Entry(leaf: pins) }
    let wrongOnParent = Trial.Entry(subdomains: true, leaf: [strayPin()])
    let urlSafe = l.pin.base64.replacing("+", with: "-").replacing("/", with: "_")
    // Android, ATS, TrustKit, OkHttp, curl. curl has no hosts, so "-" is not compared.
    return [
        ("1 pin I", trial(ca(i)), "connects connects connects connects refused"),
        ("2 pin R, not served", trial(ca(r)), "connects connects connects connects refused"),
        ("3 pin J, off the path", trial(ca(j), served: [l, i, j]), "refused refused refused refused refused"),
        ("4 pin R, X served", trial(ca(r), served: [l, i, x]), "connects connects connects connects refused"),
        ("5 pin O, X served", trial(ca(o), served: [l, i, x]), "refused connects refused refused refused"),
        (
            "6 pin O, only O trusted", trial(ca(o), served: [l, i, x], trusted: [o]),
            "connects connects connects connects refused"
        ),
        (
            "6 pin R, only O trusted", trial(ca(r), served: [l, i, x], trusted: [o]),
            "connects connects connects connects refused"
        ),
        ("7 X expired", trial(leaf(l.pin), served: [l, i, expiredX]), "connects connects connects connects connects"),
        ("8 pin O, L I I2", trial(ca(o), served: [l, i, i2]), "refused connects unknown refused refused"),
        ("8 pin O, L I2 I", trial(ca(o), served: [l, i2, i]), "connects connects unknown connects refused"),
        ("9 I only at its URL", trial(leaf(l.pin), served: [pointing]), "chain unknown unknown chain chain"),
        ("9 I nowhere", trial(leaf(l.pin), served: [l]), "chain chain chain chain chain"),
        ("10 L R I", trial(leaf(l.pin), served: [l, r, i]), "connects connects connects connects connects"),
        (
            "10 L X I", trial(leaf(l.pin), served: [l, x, i], trusted: [o]),
            "connects connects connects connects connects"
        ),
        ("11 L expired", trial(leaf(l.pin), served: [expired, i]), "chain chain chain chain chain"),
        ("12 pin R, I the only anchor", trial(ca(r), trusted: [i]), "refused unknown unknown refused refused"),
        ("13 P-521", trial(leaf(large.pin), served: [large, i]), "refused connects refused connects connects"),
        ("14 no padding", trial(leaf(l.pin.base64.dropLast())), "connects refused crash connects refused"),
        ("15 URL-safe", trial(leaf(urlSafe)), "crash refused crash connects refused"),
        (
            "16 a second pin in hex", trial(leaf(l.pin, String(repeating: "ab", count: 32))),
            "crash connects crash connects connects"
        ),
        ("17 no pins", trial(leaf()), "unpinned refused crash unpinned refused"),
        ("18 two labels down", trial(wrongOnParent, host: "a.b.d.test"), "refused unpinned refused unpinned -"),
        ("19 the parent itself", trial(wrongOnParent), "refused refused refused unpinned -"),
        (
            "20 overlap",
            trial(
                Trial.Entry(subdomains: true, leaf: [l.pin]), Trial.Entry(domain: "a.d.test", leaf: [strayPin()]),
                host: "a.d.test"),
            "refused connects refused connects -"
        ),
    ]
}

@Test func theTwentyCasesComeOutAsEachClientJudgesThem() throws {
    let cases = try cases()
    let servers = try cases.map { try LabServer($0.trial.served, reply: Trial.reply) }
    let okHttp = try Trial.okHttp(cases.map(\.trial), at: servers)
    for (index, (name, trial, expected)) in cases.enumerated() {
        var words = try trial.pinwatch(at: servers[index])
        #expect(okHttp[index] == words[3].replacing("unpinned", with: "connects"), "real OkHttp, case \(name)")
        #expect(try trial.curl(at: servers[index]) == words[4], "real curl, case \(name)")
        if expected.hasSuffix("-") { words[4] = "-" }
        #expect(words.joined(separator: " ") == expected, "case \(name)")
    }
}

/// Two roots that cross-sign, one or two intermediates, and the faults that real servers have.
private func randomTrial(using random: inout SeededRandom) throws -> Trial {
    func chance(_ percent: Int) -> Bool { Int.random(in: 0..<100, using: &random) < percent }
    func aged(_ request: LabCertificate.Request) -> LabCertificate.Request {
        chance(7) ? request.valid(from: Date() - 60 * .day, to: Date() - .day) : request
    }
    let (root, other) = (try LabCertificate(.authority("R")), try LabCertificate(.authority("O")))
    var path = [root]
    for level in 0..<(chance(35) ? 2 : 1) { path.insert(try path[0].issue(aged(.authority("I\(level)"))), at: 0) }
    let key = try LabKey(chance(80) ? .ec(curve: "P-256") : chance(50) ? .ec(curve: "P-384") : .rsa(bits: 2048))
    let leaf = try path[0].issue(aged(.server([chance(93) ? "d.test" : "else.test"])), key: key)
    let extras = [
        root, try other.issue(aged(.authority("R")), key: root.key),
        try other.issue(.authority(path[0].name), key: path[0].key), try other.issue(.authority("J")),
    ]
    var served = path.dropLast().filter { _ in chance(92) } + extras.filter { _ in chance(30) }
    if chance(35) { served.shuffle(using: &random) }
    let trusted = chance(60) ? [root, other] : chance(55) ? [root] : chance(70) ? [other] : [path[0]]
    let pins = (path + [other, extras[3]]).filter { _ in chance(25) }.map(\.pin)
    return Trial(
        served: [leaf] + served, trusted: trusted,
        entries: [Trial.Entry(leaf: [chance(35) ? leaf.pin : strayPin()], ca: pins)])
}

@Test func verdictsAgreeWithRealClientsOnRandomChains() throws {
    var random = SeededRandom(state: UInt64(ProcessInfo.processInfo.environment["PINWATCH_SEED"] ?? "") ?? 7469)
    let trials = try (0..<120).map { _ in try randomTrial(using: &random) }
    let servers = try trials.map { try LabServer($0.served, reply: Trial.reply) }
    let okHttp = try Trial.okHttp(trials, at: servers)
    var curl: [String] = []
    for (index, trial) in trials.enumerated() {
        let words = try trial.pinwatch(at: servers[index])
        let shape = "trial \(index): served \(trial.served.map(\.name)), trusted \(trial.trusted.map(\.name))"
        curl.append(try trial.curl(at: servers[index]))
        #expect(words[3] == okHttp[index], "OkHttp, \(shape)")
        #expect(words[4] == curl[index], "curl, \(shape)")
    }
    for answers in [okHttp, curl] { #expect(Set(answers) == ["connects", "refused", "chain"]) }
}
