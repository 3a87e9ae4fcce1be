import Config
import FoundationEssentials
import PKI
import Support

/// A channel's values from the config, with its secrets fetched.
package struct ChannelSettings: Sendable {
    package let values: [String: [String]]
    /// Seconds between two looks at an endpoint.
    package let interval: Double
    package let environment: [String: String]

    package init(values: [String: [String]], interval: Double, environment: [String: String]) {
        self.values = values
        self.interval = interval
        self.environment = environment
    }

    /// The same for the same receiver, whatever the channel is called. It is too short to give a secret away.
    package func destination(of form: ServiceForm) -> String {
        let keys = [form.secrets.first, form.command, form.recipients].compactMap(\.self)
        let words = [form.type] + keys.flatMap { values[$0] ?? [] }
        return Digest.sha256(Array(words.joined(separator: "\0").utf8)).prefix(4).hex
    }

    subscript(key: String) -> String? { values[key]?.first }

    var caFile: String? { self["ca_file"] ?? environment["SSL_CERT_FILE"] }
    var authorisation: [String: String] { self["token"].map { ["Authorization": "Bearer " + $0] } ?? [:] }

    func url(schemes: [String] = ["https", "http"], default fallback: String = "") throws(Failure) -> String {
        let url = self["url"] ?? fallback
        guard let parts = URLComponents(string: url), schemes.contains(parts.scheme?.lowercased() ?? ""),
            parts.host?.isEmpty == false
        else {
            throw .usage("`url` must start with \(listed(schemes.map { $0 + "://" }, joiner: "or")) and name a host")
        }
        return url
    }
}
