import Foundation
import Lab
import OSSupport
import PinCore
import Testing

/// Keeps the manual true to the program.
struct ManualTests {
    let site = try! Site(names: ["api.example.com"])
    let pages: [String]

    init() throws {
        let paths = [repository.joining("README.md")] + Files.matching(repository.joining("docs/*.md"))
        pages = try paths.map { try Files.read($0).text() }
    }

    func blocks(_ language: String) -> [String] {
        pages.flatMap { $0.split(separator: "```").compactMap { $0.removingPrefix(language + "\n") } }
    }

    /// The examples name real-looking hosts and files that are not here, so each is parsed, and none is run.
    @Test func everyCommandInTheManualHasKnownWordsAndFlags() throws {
        let commands = blocks("sh").flatMap(\.lines).compactMap { $0.firstMatch(of: /\bpinwatch ([a-z][^#>|&]*)/)?.1 }
        #expect(commands.count > 25)
        for command in commands {
            let words = command.split(separator: " ").map(String.init)
            let help = try site.scratch.pinwatch(
                words.prefix(words[0] == "pinset" ? 2 : 1).joined(separator: " ") + " --help")
            #expect(
                help.code == 0 && words.filter { $0.hasPrefix("--") }.allSatisfy { help.out.contains("  \($0)") },
                "\(command)")
        }
    }

    @Test func everyConfigInTheManualIsAccepted() throws {
        let configs = blocks("yaml").filter { $0.prefixMatch(of: /apps|alerts|ct|reports|ca_changes/) != nil }
        #expect(configs.count > 4)
        for config in configs {
            let apps = config.hasPrefix("apps") ? "" : "apps: [{ name: a, pins: x }]\n"
            try site.scratch.write("pinwatch.yaml", apps + config.replacing("\"PIN\"", with: "\"\(site.leaf.pin)\""))
            #expect(try !site.scratch.pinwatch("history").err.contains("pinwatch.yaml"), "\(config)")
        }
    }

    @Test func everyFindingCodeIsExplainedOnce() throws {
        let rows = try Files.read(repository.joining("docs/findings.md")).text().lines.filter { $0.hasPrefix("| `") }
        let explained = rows.flatMap { $0.split(separator: "|")[0].matches(of: /`([a-z-]+)`/).map { String($0.1) } }
        #expect(explained.sorted() == FindingCode.allCases.map(\.rawValue).sorted())
    }
}
