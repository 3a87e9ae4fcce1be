import Support
import Testing

@Test(arguments: [
    Array("né\r\n".utf8), [0xEF, 0xBB, 0xBF] + Array("né\r\n".utf8), [0xFF, 0xFE, 0x6E, 0, 0xE9, 0, 13, 0, 10, 0],
    [0xFE, 0xFF, 0, 0x6E, 0, 0xE9, 0, 13, 0, 10],
])
func textIsUTF8OrWhatItsMarkSays(bytes: [UInt8]) throws {
    #expect(try InputFile(name: "a", bytes: bytes).text().lines == ["né", ""])
}

@Test func aStrayByteSpoilsOnlyItself() throws {
    #expect(
        try InputFile(name: "a", bytes: Array("# caf".utf8) + [0xE9] + Array("\nkey = 1".utf8)).text().lines[1]
            == "key = 1")
}

@Test func wideTextWithNoMarkIsRefusedAndNotGuessed() {
    #expect(throws: InputError(file: "a", "is not text in UTF-8, or in UTF-16 with a byte order mark")) {
        try InputFile(name: "a", bytes: [0x61, 0, 0x62, 0]).text()
    }
}

@Test(arguments: [
    "-----BEGIN PRIVATE KEY-----\nMIGH",
    "MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg" + String(repeating: "A", count: 40),
])
func aPastedKeyIsNeverQuoted(text: String) {
    #expect(text.quoted == "(a pasted key)")
}

@Test func aShellWordStaysOneWord() {
    #expect("it's $HOME".shellWord == #"'it'\''s $HOME'"#)
}

@Test func versionsAreOrderedByTheirNumbers() {
    #expect(["4.10", "4.9", "10.0"].sorted { isOlder($0, than: $1) } == ["4.9", "4.10", "10.0"])
}

@Test func aLongListIsCut() {
    #expect(listed(["a", "b", "c", "d"], limit: 2) == "a, b and 2 more")
}

@Test(arguments: [("pnis", "pins"), ("shares", "share"), ("colour", nil)])
func aSlipFindsItsNearestWord(typed: String, meant: String?) {
    #expect(nearestSpelling(of: typed, among: ["pins", "share"]) == meant)
}
