import Foundation
import Lab
import Model
import Support
import Testing

@testable import Samples

struct SavedPinsTests {
    let site = try! Site()

    init() throws {
        try site.scratch.write("pins.xml", AppFiles.android(AppFiles.androidDomain("api.test", site.pins)))
        try site.scratch.pinwatch("inspect pins.xml --release 1 --save saved.json")
    }

    /// The error once `old` has been replaced, with its line number shown as LINE.
    func error(replacing old: String, with new: String) throws -> String {
        let text = try site.scratch.read("saved.json")
        let line = try #require(text.lines.firstIndex { $0.contains(old) }) + 1
        try site.scratch.write("edited.json", text.replacing(old, with: new))
        return try site.scratch.pinwatch("inspect edited.json").err.replacing(":\(line):", with: ":LINE:")
    }

    @Test func damageIsNamedWithItsLine() throws {
        let damaged = "pinwatch: edited.json:LINE: the saved pins are damaged: "
        #expect(
            try error(replacing: site.leaf.pin.base64, with: "oops!").hasPrefix(damaged + "\"pin\" has a wrong value;"))
        for number in ["0", "\"one\"", "null"] {
            #expect(
                try error(replacing: "Pins\" : 1", with: "Pins\" : " + number)
                    .hasPrefix(damaged + "\"pinwatchPins\" is no format number;"))
        }
    }

    @Test func aNewerFormatAsksForAnUpgrade() throws {
        #expect(
            try error(replacing: "Pins\" : 1", with: "Pins\" : 2")
                == "pinwatch: edited.json: was saved by a newer pinwatch; upgrade this one\n")
    }

    @Test func aPatternNeverPassesOverAClosedFolder() throws {
        try site.scratch.write(
            "pinwatch.yaml", "ca_files: roots.pem\napps: [{ name: shop, releases_from: builds/*/saved.json }]")
        try site.scratch.shell(
            "mkdir -p builds/{1,2}; cp saved.json builds/1; cp saved.json builds/2; chmod 0 builds/2")
        let result = try site.scratch.withoutPrivilege("gate --chain site.pem")
        try site.scratch.shell("chmod 700 builds/2")
        #expect(result.code == 3 && result.err.hasSuffix("builds/2: cannot be read: permission denied\n"))
    }

    @Test func aFileOfSeveralReleasesIsNamedWhereOneIsNeeded() throws {
        let releases = ["1", "2"].map { "{ version: \($0), pins: pins.xml }" }.joined(separator: ", ")
        try site.configure(apps: "  - { name: shop, releases: [\(releases)] }")
        #expect(try site.scratch.pinwatch("inspect --save new/all.json").code == 0)
        let result = try site.scratch.pinwatch("inspect new/all.json")
        #expect((result.out + result.err).contains("all.json: was saved with other releases"))
    }
}
