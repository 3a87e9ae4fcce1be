import Model

/// While it lasts, a host's problems send no alert. Those still open at its end are told then.
package struct Silence: Sendable {
    private let host: String
    /// Nil for every port.
    private let port: Int?

    package init(host: String, port: Int?) {
        self.host = host
        self.port = port
    }

    func covers(_ finding: Finding) -> Bool { finding.host == host && (port == nil || port == finding.port) }
}
