import Foundation
import Lab
import Support
import System
import Testing

@testable import Samples

/// Programs run in it.
extension Scratch {
    func start(_ command: [String], environment: [String: String] = [:], input: String = "") throws -> Running {
        try Running(command, in: path, environment: environment, input: input)
    }

    @discardableResult
    func run(_ command: [String], environment: [String: String] = [:], input: String = "") throws -> Finished {
        try start(command, environment: environment, input: input).wait()
    }

    /// Runs a shell command that must succeed, and returns what it printed.
    @discardableResult
    func shell(_ script: String, environment: [String: String] = [:], sourceLocation: SourceLocation = #_sourceLocation)
        throws -> String
    {
        let result = try run(["bash", "-euo", "pipefail", "-c", script], environment: environment)
        try #require(result.code == 0, "\(script)\n\(result.out)\n\(result.err)", sourceLocation: sourceLocation)
        return result.out
    }

    /// Runs pinwatch with the words of `line`, then `more`.
    @discardableResult
    func pinwatch(_ line: String, _ more: String..., environment: [String: String] = [:], input: String = "") throws
        -> Finished
    {
        try run(
            [pinwatchPath] + line.split(separator: " ").map(String.init) + more, environment: environment, input: input)
    }

    /// Runs pinwatch bound by file modes, even if the tests run as root.
    func withoutPrivilege(_ line: String, environment: [String: String] = [:]) throws -> Finished {
        let prefix = getuid() == 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : []
        return try run(prefix + [pinwatchPath] + line.split(separator: " ").map(String.init), environment: environment)
    }

    func json(_ line: String, environment: [String: String] = [:], input: String = "") throws -> Finished {
        try pinwatch(line + " --format json", environment: environment, input: input)
    }
}
