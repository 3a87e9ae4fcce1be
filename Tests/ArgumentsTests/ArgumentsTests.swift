import Arguments
import Support
import Testing

struct ArgumentsTests {
    static let app = Flag("app", "FILE", isRepeatable: true, help: "An app.")
    static let format = Flag("format", choices: ["text", "json"], help: "The format.")
    let table = CommandTable(
        program: "tool", summary: "A tool.", footer: "",
        groups: [
            (
                "Commands",
                [
                    CommandSpec(
                        "check", operands: "[HOST]", count: 0...1, summary: "Check.", details: "",
                        flags: [app, format],
                        examples: ["All": "check"])
                ]
            )
        ])

    @Test func flagsTakeTheirValuesInBothForms() throws {
        guard case .run(let invocation) = try table.parse(["check", "--app=a", "api.test", "--app", "b"]) else {
            Issue.record("it was not parsed as a command")
            return
        }
        #expect(invocation.all(ArgumentsTests.app) == ["a", "b"])
        #expect(invocation.operands == ["api.test"])
    }

    @Test(arguments: [
        (["chekc"], #"unknown command "chekc"; did you mean check?"#),
        (["check", "--fromat", "json"], #"unknown flag "--fromat" for check; did you mean --format?"#),
        (["check", "--format", "xml"], #"--format takes text or json, not "xml"; see `tool check --help`"#),
        (["check", "a", "b"], #"unexpected argument "b"; see `tool check --help`"#),
    ])
    func aSlipIsNamed(words: [String], message: String) {
        #expect(throws: Failure.usage(message)) { try table.parse(words) }
    }

    @Test func everyFlagIsInTheManualAndTheCompletions() {
        for text in [table.manPage(version: "1"), table.bashCompletions, table.zshCompletions, table.fishCompletions] {
            #expect(text.contains("format"))
        }
    }
}
