import Lab
import Model
import Testing

@testable import Samples

@Test func aRotationGoesThroughItsFiveSteps() throws {
    let site = try Site(names: ["api.test", "pay.test"])
    let (server, next) = (try LabServer(site.chain), try LabKey())
    try site.scratch.write("next.key", next.pem)
    func rotate(_ releases: String..., terminal: [Pin]? = nil, flags: String = "--to next.key") throws -> Finished {
        let lines = releases.enumerated().map { index, line in
            "{ version: \(index), \(line.dropFirst(4)), pins: [\(inline(site.pins + (line.hasPrefix("new") ? [next.pin] : [])))] }"
        }
        let till = "  - { name: till, pins: [\(inline(terminal ?? site.pins + [next.pin], hosts: "pay.test"))] }"
        try site.configure(
            apps: "  - { name: shop, tolerate: 1, releases: [\(lines.joined(separator: ", "))] }\n\(till)")
        return try site.scratch.json("rotate api.test --connect \(server.address) \(flags)")
    }
    func standing(_ result: Finished) -> [Tree] { [result.json["rotation"]["step"], .boolean(result.code == 0)] }
    #expect(try standing(rotate("old share: 100", flags: "")) == [1, false])
    #expect(try standing(rotate("old share: 100")) == [1, false])
    #expect(try standing(rotate("old share: 100", "new status: upcoming")) == [2, false])
    let waiting = try rotate("old share: 20", "new share: 80")
    #expect(standing(waiting) == [3, false] && waiting.json["rotation"]["refused"].list.map { $0["share"] } == [20])
    #expect(waiting.json["rotation"]["sharedWith"] == .array(["pay.test"]))
    #expect(try standing(rotate("old share: 0.5", "new share: 99.5")) == [4, true])
    #expect(try standing(rotate("new share: 100", flags: "--to \(next.pin)")) == [4, true])
    #expect(try rotate("new share: 100", terminal: site.pins).findings("lockout").texts("host") == ["pay.test"])
    try server.serve(try site.renewed(key: next, names: ["api.test", "pay.test"]))
    #expect(try standing(rotate("new share: 100")) == [5, true])
}

@Test func aRotationIsNotSafeWhileSomethingWasNotLookedAt() throws {
    let site = try Site()
    let server = try LabServer(site.chain)
    let flags = "rotate api.test --to \(site.backup.pin)"
    #expect(try site.scratch.pinwatch(flags + " --ca-file roots.pem --connect \(server.address)").code == 3)
    try site.configure(
        apps: "  - { name: shop, pins: [\(inline(site.pins, hosts: "api.test, pay.test"))] }",
        "endpoints: [{ host: api.test, connect: \"\(server.address)\" }, { host: pay.test, connect: \"127.0.0.1:\(try freePort())\" }]"
    )
    let result = try site.scratch.json(flags)
    #expect(result.json["rotation"]["safe"] == false && result.findings("unreachable").texts("host") == ["pay.test"])
}

@Test func aRotationCountsThePinnedNamesThatNothingWatches() throws {
    let site = try Site(names: ["api.test", "eu.pay.test"])
    let server = try LabServer(site.chain)
    let till = inline([site.leaf.pin, strayPin()], hosts: "\"*.pay.test\"")
    try site.configure(apps: "  - { name: shop, pins: [\(inline(site.pins))] }\n  - { name: till, pins: [\(till)] }")
    let result = try site.scratch.json("rotate api.test --connect \(server.address) --to \(site.backup.pin)")
    #expect(result.findings("lockout").texts("host") == ["eu.pay.test"])
}
