import Support

/// What `guard`, `rollback`, `rotate` or `drill` did, or would do.
package struct ActionReport: Sendable {
    package enum Result: String, Sendable {
        case done, planned, unchanged
        /// It was done, and something is left to see to.
        case incomplete
        /// It would lock users out, so nothing was changed.
        case refused

        package var exitCode: Int32 { self == .refused ? 2 : self == .incomplete ? 1 : 0 }
    }

    package let action: String
    package var result: Result = .done
    /// One sentence that says how things stand.
    package var summary: String = ""
    /// What was done, found or left to do, in sentences.
    package var steps: [String] = []
    package var differences: [FileDifference] = []
    /// To mask in the differences.
    package var secrets: Secrets = Secrets()
    /// The keys that it is about.
    package var keys: [Pin] = []

    package init(_ action: String) { self.action = action }

    package func ending(as result: Result, _ summary: String) -> ActionReport {
        var report = self
        report.result = result
        report.summary = summary
        return report
    }
}
