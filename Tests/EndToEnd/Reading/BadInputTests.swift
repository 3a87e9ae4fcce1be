import Documents
import Foundation
import Lab
import Model
import Support
import Testing

import struct Fixtures.SeededRandom

@testable import Samples

struct BadInputTests {
    let site = try! Site()

    @Test(arguments: [("gate --chain site.pem", "pinwatch.yaml"), ("inspect app", "app")])
    func badInputIsOneLineAndExitThree(command: String, file: String) throws {
        try site.scratch.write(file, "")
        let result = try site.scratch.pinwatch(command)
        #expect(result.code == 3)
        #expect(result.err == "pinwatch: \(file): is empty\n")
    }

    @Test func aChainIsNeverReadInPart() throws {
        try site.configure()
        try site.scratch.write("cut.pem", String(site.chain.pem.dropLast(100)))
        try site.scratch.write("cut.der", bytes: site.leaf.der + site.issuer.der.dropLast())
        try site.scratch.write("reversed.pem", [site.issuer, site.leaf].pem)
        for (name, cause) in [
            ("cut.pem", "truncated"), ("cut.der", "truncated"), ("reversed.pem", "leaf first"),
            ("site.key", "no certificate"), ("/dev/zero", "16 MiB"),
        ] {
            let result = try site.scratch.pinwatch("gate --chain \(name)")
            #expect(
                result.code == 3 && result.err.hasPrefix("pinwatch: \(name)") && result.err.contains(cause),
                "\(result.err)")
        }
    }

    @Test func aFileReadsTheSameHoweverItWasSaved() throws {
        let plist = AppFiles.ats(AppFiles.atsDomain("api.test", leaf: site.pins, ca: [site.root.pin], subdomains: true))
        func policies(_ bytes: [UInt8]) throws -> [String] {
            try site.scratch.write("app", bytes: bytes)
            return try site.scratch.json("inspect app").json["policies"].list.map {
                "\($0["host"]) \($0["includeSubdomains"]) \($0["pins"].list.texts("pin"))"
            }
        }
        let clean = try policies(Array(plist.utf8))
        #expect(clean.count == 1 && site.pins.allSatisfy { clean[0].contains($0.base64) })
        let forms = [
            [0xEF, 0xBB, 0xBF] + plist.replacing("\n", with: "\r\n").utf8, Array(("\n\n" + plist).utf8),
            Array(plist.data(using: .utf16)!), Array(plist.data(using: .utf16BigEndian)!), try binary(plist),
        ]
        for form in forms { #expect(try policies(form) == clean) }
    }

    @Test func pinsCarryTheirLines() throws {
        try site.scratch.write(
            "app", AppFiles.android(AppFiles.androidDomain("api.test", [site.leaf.pin, "not base64!"])))
        #expect(try site.scratch.json("inspect app").findings("malformed-pin").map { $0["line"] } == [5])
    }

    @Test func aDamagedBinaryPropertyListNeverCrashes() throws {
        let sound = try binary(AppFiles.ats(AppFiles.atsDomain("api.test", leaf: site.pins)))
        var random = SeededRandom(state: 1)
        var refused = 0
        for _ in 0..<5000 {
            var bytes = sound
            for _ in 0..<3 {
                bytes[Int.random(in: 8..<bytes.count, using: &random)] = .random(in: 0...255, using: &random)
            }
            if (try? PropertyList.binary(InputFile(name: "x", bytes: bytes))) == nil { refused += 1 }
        }
        #expect((1..<5000).contains(refused))
        for length in 0..<sound.count {
            #expect(throws: InputError.self) {
                try PropertyList.binary(InputFile(name: "x", bytes: Array(sound.prefix(length))))
            }
        }
    }

    @Test func aBinaryPropertyListCannotLoopOrMultiply() throws {
        try site.scratch.shell(
            """
            python3 -c 'import plistlib
            loop = []; loop.append(loop); doubled = []
            for _ in range(40): doubled = [doubled, doubled]
            for name, value in ("loop", loop), ("doubled", doubled):
                open(name, "wb").write(plistlib.dumps({"a": value}, fmt=plistlib.FMT_BINARY))'
            """)
        #expect(try site.scratch.pinwatch("inspect loop").err.contains("nested deeper"))
        #expect(try site.scratch.pinwatch("inspect doubled").err.contains("repeats its own objects"))
    }

    func binary(_ plist: String) throws -> [UInt8] {
        try site.scratch.write("xml.plist", plist)
        try site.scratch.shell(
            "python3 -c 'import plistlib as p; p.dump(p.load(open(\"xml.plist\", \"rb\")), open(\"b.plist\", \"wb\"), fmt=p.FMT_BINARY)'"
        )
        return try site.scratch.bytes("b.plist")
    }
}
