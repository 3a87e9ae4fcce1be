import Support
import Testing

@testable import Samples

@Test(arguments: [
    ("chek", "unknown command \"chek\"; did you mean check?"),
    ("check --confg x", "unknown flag \"--confg\" for check; did you mean --config?"),
    ("check --format yaml", "--format takes "),
    ("check --timeout", "--timeout needs SECONDS; see `pinwatch check --help`"),
    ("check --timeout 0", "--timeout needs a number of seconds above 0, not \"0\""),
    ("check --at 2027-02-30", "--at needs a date or instant"),
    ("check a.test:99999", "\"a.test:99999\" has no valid port"),
    ("check a.test --pin \(String(repeating: "ab", count: 32))", "it looks like hex"),
    ("check", "nothing to check"),
    ("gate", "gate needs --chain FILE"),
    ("pin", "pin needs FILE"),
    ("gate --chain nagios", "nagios: cannot be read"),
    ("hook --follow-up --at 2030-01-01", "does not take --at"),
    ("pin absent.pem", "absent.pem: cannot be read: no such file or directory"),
])
func aMistakeGetsOneLineAndExitCode3(line: String, message: String) throws {
    let result = try Scratch().pinwatch(line)
    #expect(result.code == 3 && result.out == "" && result.err.lines.count == 2)
    #expect(result.err.contains(message))
}

@Test func everyCommandHasHelpWithExamples() throws {
    let scratch = try Scratch()
    let overview = try scratch.pinwatch("--help").out
    let names = overview.lines.filter { $0.hasPrefix("  ") && !$0.hasPrefix("   ") }.map {
        $0.split(separator: "  ")[0]
    }
    #expect(names.contains("check"))
    for name in names {
        let help = try scratch.pinwatch("\(name) --help")
        #expect(
            help.code == 0 && help.out.contains("Examples:\n") && help.out.contains("  pinwatch \(name)"), "\(name)")
    }
    #expect(try scratch.pinwatch("--version").out.wholeMatch(of: /pinwatch \d+\.\d+\.\d+\n/) != nil)
}

@Test func colourNeedsATerminalAndYieldsToNoColor() throws {
    let scratch = try Scratch()
    let onTerminal = "script -qec '\(pinwatchPath) demo' /dev/null"
    #expect(try scratch.shell(onTerminal).contains("\u{1B}[31mrefused"))
    #expect(try !scratch.shell(onTerminal, environment: ["NO_COLOR": "1"]).contains("\u{1B}"))
}

@Test func aPreloadedLibraryDoesNotHideTheArguments() throws {
    let scratch = try Scratch()
    try scratch.write(
        "set.c",
        "#include <stdlib.h>\n__attribute__((constructor)) static void set(void) { setenv(\"A\", \"b\", 1); }")
    try scratch.shell("gcc -shared -fPIC -o set.so set.c")
    let result = try scratch.pinwatch("--version", environment: ["LD_PRELOAD": "./set.so"])
    #expect(result.out.hasPrefix("pinwatch 0."))
}
