import Foundation
import Lab
import Model
import Support
import System
import Testing

@testable import Samples

/// Keeps the manual true to the program.
struct ManualTests {
    let site = try! Site(names: ["api.example.com"])
    let pages: [String]

    static let paths =
        ["README.md", "CHANGELOG.md"].map(repository.joining) + (try! Files.matching(repository.joining("docs/*.md")))

    init() throws { pages = try ManualTests.paths.map { try Files.read($0).text() } }

    func blocks(_ language: String, in pages: [String]) -> [String] {
        pages.flatMap { $0.split(separator: "```").compactMap { $0.removingPrefix(language + "\n") } }
    }

    /// The blocks that build, test or install are what CI itself runs.
    @Test(arguments: try ManualTests.paths.filter { try Files.read($0).text().contains("```sh") }.map(\.fileName))
    func everyShellExampleWorks(page: String) throws {
        let text = try Files.read(try #require(ManualTests.paths.first { $0.fileName == page })).text()
        let world = try ExampleWorld()
        for block in blocks("sh", in: [text]) where !block.contains("scripts/") { try world.expectToWork(block) }
    }

    @Test func theRecipesForCIWork() throws {
        let steps = blocks("yaml", in: pages).flatMap {
            $0.matches(of: /(?:run|script): (?:mkdir -p pins && )?(pinwatch .*)/)
        }
        #expect(steps.count == 5)
        let world = try ExampleWorld()
        try world.expectToWork("pinwatch inspect shop.apk --save pins/last.json")
        for step in steps {
            try world.expectToWork(String(step.1).replacing(/\$(GITHUB_REF_NAME|CI_COMMIT_TAG)/, with: "4.2"))
        }
    }

    /// `daemon` never ends, and `ct` and `rotate switch` ask a public service, so their own suites stand in.
    @Test func everyExampleInTheHelpWorks() throws {
        let manual = try site.scratch.pinwatch("generate man").out.replacing("\\-", with: "-")
        let examples = manual.matches(of: /\.IP\n\\&(pinwatch (\w+).*)/).filter {
            !["daemon", "ct"].contains($0.2) && !$0.1.contains("rotate switch")
        }
        #expect(examples.count > 30)
        for family in examples.grouped(by: \.2) {
            let world = try ExampleWorld()
            for example in family { try world.expectToWork(String(example.1)) }
        }
    }

    @Test func theReadmeShowsWhatTheDemoPrints() throws {
        func shape(_ text: String) -> String { text.replacing(/[\w+\/]{43}=|127\.0\.0\.1:\d+/, with: "") }
        let shown = try #require(blocks("text", in: [pages[0]]).first)
        #expect(shape(try site.scratch.pinwatch("demo --keep lab").out).contains(shape(shown)))
    }

    @Test func everyLinkLeadsSomewhere() throws {
        for (path, text) in zip(ManualTests.paths, pages) {
            for link in text.matches(of: /\]\(([^):#]*)(?:#([\w-]+))?\)/) {
                let target = link.1.isEmpty ? path : path.folder.joining(String(link.1))
                try #require(Files.exists(target), "\(path): \(link.0)")
                guard let anchor = link.2 else { continue }
                let anchors = try Files.read(target).text().lines.filter { $0.hasPrefix("#") }.map {
                    $0.lowercased().replacing(/[^\w -]/, with: "").trimmed.replacing(" ", with: "-")
                }
                #expect(anchors.contains(String(anchor)), "\(path): \(link.0)")
            }
        }
    }

    @Test func everyConfigInTheManualIsAccepted() throws {
        let configs = blocks("yaml", in: pages).filter {
            $0.prefixMatch(of: /apps|alerts|ct|reports|ca_changes|admission|kubernetes|catalog|metrics_file/) != nil
        }
        #expect(configs.count > 4)
        for config in configs {
            let apps = config.hasPrefix("apps") ? "" : "apps: [{ name: a, pins: x }]\n"
            try site.scratch.write("pinwatch.yaml", apps + config.replacing("\"PIN\"", with: "\"\(site.leaf.pin)\""))
            #expect(try !site.scratch.pinwatch("history").err.contains("pinwatch.yaml"), "\(config)")
        }
    }

    @Test func theListOfFindingsIsWhatTheProgramGenerates() throws {
        #expect(
            try Scratch().pinwatch("generate findings").out == Files.read(repository.joining("docs/findings.md")).text()
        )
    }
}
