import Foundation
import Lab
import OSSupport
import PinCore
import Testing

/// Keeps the manual true to the program.
struct ManualTests {
    let site = try! Site(names: ["api.example.com"])
    let pages: [String]

    static let paths = [repository.joining("README.md")] + Files.matching(repository.joining("docs/*.md"))

    init() throws { pages = try ManualTests.paths.map { try Files.read($0).text() } }

    func blocks(_ language: String, in pages: [String]) -> [String] {
        pages.flatMap { $0.split(separator: "```").compactMap { $0.removingPrefix(language + "\n") } }
    }

    /// The blocks that build, test or install are what CI itself runs.
    @Test(arguments: try ManualTests.paths.filter { try Files.read($0).text().contains("```sh") }.map(\.fileName))
    func everyShellExampleWorks(page: String) throws {
        let text = try Files.read(try #require(ManualTests.paths.first { $0.fileName == page })).text()
        let world = try ExampleWorld()
        for var block in blocks("sh", in: [text]) where !block.contains("scripts/") {
            if let id = block.firstMatch(of: /pinwatch ack (\w+)/)?.1 {
                block.replace(id, with: try world.changeTheKey())
            }
            // The example's date may lie outside the certificate's.
            block.replace(/--at [\d-]+/, with: "--at \((Date() + 9 * .day).day)")
            if block.contains("--config pinwatch.yaml") { try world.configureHere() }
            let result = try world.run(block)
            #expect(result.code == 0, "\(result.err)\n\(result.out)")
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
            $0.prefixMatch(of: /apps|alerts|ct|reports|ca_changes/) != nil
        }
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
