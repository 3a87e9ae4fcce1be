import Alerting
import Checks
import Model
import Support
import System
import Testing
import Wording

@testable import Samples
@testable import State

/// The files in Tests/EndToEnd/Stored are dumps of what each released format held.
struct FormatTests {
    let scratch = try! Scratch()
    var path: String { scratch["state.db"] }

    func write(format: Int) throws {
        let dump = #filePath.folder.folder.joining("EndToEnd/Stored/state-\(format).sql")
        try Database(path: path, timeout: 0).script(try Files.read(dump).text())
    }

    func format() throws -> String? { try Database(path: path, timeout: 0).run("PRAGMA user_version")[0][0] }

    @Test(arguments: [1, 2]) func anOlderFileIsConvertedOnceAndWhole(format old: Int) throws {
        try write(format: old)
        let before = try Database(path: path, timeout: 0)
        let ids = try before.run("SELECT id FROM problems").compactMap { $0[0] }
        let messages = try before.run("SELECT message FROM entries ORDER BY number").compactMap { $0[0] }
        let state = try StateFile(path: path)
        #expect(try format() == "3")
        #expect(!ids.isEmpty)
        #expect(Set(try state.problems().all.map(\.id)).isSuperset(of: ids))
        #expect(try state.entries(HistoryEntry.Kind.allCases).map(\.message) == messages)
        let converted = try scratch.bytes("state.db")
        _ = try StateFile(path: path).problems()
        #expect(try scratch.bytes("state.db") == converted)
    }

    @Test func whoWhyAndTheDrilledKeyGetColumnsOfTheirOwn() throws {
        try write(format: 2)
        let state = try StateFile(path: path)
        let acknowledgement = try #require(try state.entries([.ack]).first)
        #expect(acknowledgement.reason == "planned")
        #expect(acknowledgement.person != nil)
        let drill = try #require(try state.entries([.action]).first)
        #expect(drill.message.contains(try #require(drill.key.flatMap(Pin.init(pasted:))).base64))
    }

    @Test(arguments: [1, 2]) func anOlderFileThatIsLockedIsReadAndLeftAlone(format old: Int) throws {
        try write(format: old)
        let holder = try Database(path: path, timeout: 0)
        try holder.script("BEGIN IMMEDIATE")
        let state = try StateFile(path: path, timeout: 0)
        #expect(try !state.problems().all.isEmpty)
        #expect(throws: InputError.self) { try state.setMark("a", to: "b") }
        holder.rollBack()
        #expect(try format() == String(old))
    }

    @Test(arguments: [("PRAGMA user_version = 99", InputError.Kind.tooNew), ("PRAGMA application_id = 1", .damaged)])
    func aFileOfAnotherMakeIsRefusedUntouched(change: String, kind: InputError.Kind) throws {
        try StateFile(path: path).database.script(change)
        let before = try scratch.bytes("state.db")
        let error = #expect(throws: InputError.self) { try StateFile(path: path) }
        #expect(error?.kind == kind)
        #expect(try scratch.bytes("state.db") == before)
    }

    @Test func revocationsThatCannotBeReadAreNotOverwritten() throws {
        let state = try StateFile(path: path)
        try state.setMark("revocations", to: "[{")
        #expect(throws: InputError.self) { try state.add([]) }
        #expect(try state.mark("revocations") == "[{")
    }
}
