import Documents
import Support
import System

/// `reports`: the listener for devices' failure reports.
package struct ReportSettings: Sendable {
    package let listen: HostPort
    package let threshold: Int
    package let window: Double

    init(_ node: Node) throws(InputError) {
        let fields = try Fields(node, of: "`reports`", keys: ["listen", "threshold", "window"])
        listen = try fields.required("listen").value("listen", "an IP address and a port", HostPort.init(listening:))
        threshold =
            try fields.value("threshold", "a count of 2 or more") {
                Int($0).flatMap { (2...1_000_000).contains($0) ? $0 : nil }
            } ?? 20
        window =
            try fields.value("window", "a time span from 1m to 24h") {
                Double(span: $0).flatMap { (60...Double.day).contains($0) ? $0 : nil }
            } ?? 600
    }
}
