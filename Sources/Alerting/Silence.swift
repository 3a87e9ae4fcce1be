import Checks
import FoundationEssentials
import Model
import Support

/// While it lasts, a host's problems send no alert. Those still open at its end are told then.
package struct Silence: Sendable {
    private let host: String
    /// Nil for every port.
    private let port: Int?

    package let until: Date?

    package init(host: String, port: Int?, until: Date? = nil) {
        self.until = until
        self.host = host
        self.port = port
    }

    package func covers(_ endpoint: HostPort) -> Bool {
        endpoint.host.name == host && (port == nil || port == endpoint.port)
    }
    func covers(_ finding: Finding) -> Bool { finding.host == host && (port == nil || port == finding.port) }
}
