import System
import Testing

@testable import Samples

/// JSON, finding ids, exit codes, metrics and webhook bodies match the files in `Tests/Contract/golden`.
struct ContractTests {
    static let folder = repository.joining("Tests/Contract")

    @Test(arguments: try Files.names(in: folder.joining("golden")).map { String($0.dropLast(".json".count)) })
    func theResultsMatchTheGoldenFile(scenario: String) throws {
        let script = ContractTests.folder.joining("contract.py")
        let result = try Scratch().run(["/usr/bin/python3", "-B", script, pinwatchPath, scenario])
        #expect(result.code == 0, "\(result.out)\(result.err)")
    }
}
