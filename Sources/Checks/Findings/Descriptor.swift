import Model

/// What is true of every finding of one code.
package struct Descriptor: Sendable {
    /// The usual one. A rule changes it by the effect on users.
    package let severity: Severity
    /// A finding that is only `info` is a notice instead, and a refusal at a server is an outage.
    package let state: AlertState
    /// What the check needs beside its subject: an endpoint's verdicts, a release's pins, or a file.
    package let needs: Inputs
    /// For the manual, in Markdown.
    package let meaning: String

    init(_ severity: Severity, _ state: AlertState, needs: Inputs = [], _ meaning: String) {
        self.severity = severity
        self.state = state
        self.needs = needs
        self.meaning = meaning
    }
}
