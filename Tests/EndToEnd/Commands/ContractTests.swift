import System
import Testing

/// JSON, finding ids, exit codes, metrics and webhook bodies are what the released version gave.
struct ContractTests {
    static let folder = repository.joining("Tests/Contract")

    @Test(arguments: Files.names(in: folder.joining("released")).map { String($0.dropLast(".json".count)) })
    func theReleasedResultsStillHold(scenario: String) throws {
        let script = ContractTests.folder.joining("contract.py")
        let result = try Scratch().run(["/usr/bin/python3", "-B", script, "check", pinwatchPath, scenario])
        #expect(result.code == 0, "\(result.out)\(result.err)")
    }
}
