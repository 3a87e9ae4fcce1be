import Config
import Model
import Support
import Testing

struct ConfigEditorTests {
    let api = HostPort(Host(canonical: "api.test")!)

    @Test(arguments: [
        "", "endpoints: []", "endpoints: [api.test]", "endpoints:\n- www.test\n- 'api.test'",
        "endpoints:\n  - www.test",
        "endpoints:\n  - { host: www.test }\n  - { host: api.test, owner: ops }",
        "endpoints: [{ host: www.test }, { host: api.test }]",
        "endpoints:\n  - host: api.test\n    backup_keys:\n      - a.key\n    why: |\n      one\n      two",
        "endpoints:\n  - host: api.test\n    then: old",
    ])
    func commentsAreKept(endpoints: String) throws {
        var editor = ConfigEditor(
            lines: ("# ours\n\(endpoints)\napps: [{ name: a, version: 4.10 }]").lines.map { String($0) }, file: "c")
        try editor.set("then", to: "a && 'b' #c".json, of: api)
        #expect(try editor.value("then", of: api)?.compact == "a && 'b' #c".json.compact)
        #expect(editor.lines[0] == "# ours" && !editor.isRewritten)
    }

    @Test func jsonStaysJSONAndKeepsItsValues() throws {
        var editor = ConfigEditor(
            lines: [#"{"apps": [{"version": 4.10}], "endpoints": [{"host": "api.test"}]}"#], file: "c")
        try editor.set("then", to: "true".json, of: api)
        let written = Tree(parsing: editor.lines.joined())
        #expect(written["apps"][0]["version"] == "4.10" && written["endpoints"][0]["then"] == "true")
    }
}
