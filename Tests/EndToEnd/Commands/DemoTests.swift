import Support
import Testing

@testable import Samples

@Test func theDemoGivesTheOutcomesObservedWithURLSession() throws {
    let scratch = try Scratch()
    let result = try scratch.pinwatch("demo --keep lab", environment: ["HTTPS_PROXY": "http://127.0.0.1:1"])
    #expect(result.code == 0)
    #expect(
        result.out.contains(
            """
            scenario                      no pin    CA pin    leaf pin  pin in code
            legitimate                    connects  connects  connects  connects
            renewal, new certificate      connects  connects  connects  connects
            planned rotation              connects  connects  connects  connects
            unplanned new key             connects  connects  refused   refused
            move to another CA            connects  refused   connects  connects
            expired                       refused   refused   refused   refused
            interception                  connects  refused   refused   refused
            rogue certificate, other CA   connects  refused   refused   refused
            rogue certificate, pinned CA  connects  connects  refused   refused
            """))
    #expect(result.out.contains("Android 7.0  3%     refused\nAndroid 9    6%     connects"))
    let suggested = try #require(
        result.out.lines.last { $0.hasPrefix("  pinwatch gate") }?.removingPrefix("  pinwatch "))
    #expect(try scratch.pinwatch(suggested).code == 2)
    #expect(try scratch.pinwatch(suggested.replacing("new-key", with: "rotation")).code == 0)
    #expect(
        try scratch.pinwatch("demo --keep lab").err
            == "pinwatch: lab: is not empty; give --keep a new or empty folder\n")
}

@Test func theDemoLeavesNothingBehind() throws {
    let scratch = try Scratch()
    #expect(try scratch.json("demo", environment: ["TMPDIR": scratch.path]).verdicts.count == 36)
    #expect(try scratch.shell("ls -A") == "")
}
