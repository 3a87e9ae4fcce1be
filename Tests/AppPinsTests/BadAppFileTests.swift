import AppPins
import Support
import Testing

@testable import Samples

struct BadAppFileTests {
    @Test(arguments: [
        ("", "app: is empty"), ("hello", "app: is not an Info.plist"),
        ("<html/>", "app:1: is XML with the root <html>"),
        ("<plist><dict>\n<key>a</key></dict></plist>", "app:2: the key \"a\" has no value"),
        ("bplist00", "app, byte 0: is a truncated or damaged binary property list"),
        (
            "<!DOCTYPE plist [<!ENTITY e SYSTEM \"site.key\">]><plist><string>&e;</string></plist>",
            "app:1: uses the entity &e;"
        ),
        ("<plist>" + String(repeating: "<array>", count: 100_000), "is nested deeper than the limit of 64"),
    ])
    func aBadAppFileNamesFilePlaceAndCause(content: String, message: String) throws {
        let scratch = try Scratch()
        try scratch.write("app", content)
        let error = #expect(throws: InputError.self) { try SourceReader(scratch["app"]).read() }
        #expect(error?.description.contains(message) == true)
    }
}
