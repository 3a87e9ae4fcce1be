import Documents
import Support
import System

/// The top-level keys that only the daemon and alerts use.
package struct DaemonSettings: Sendable {
    package var interval: Double = 300
    /// How long a server gets to take up a renewal.
    package var wait: Double = 300
    package var listen: HostPort?
    package var token: Secret?
    /// Without it, the dashboard does not act.
    package var writeToken: Secret?
    /// Where people reach the dashboard.
    package var dashboardURL: String?
    package var mayListenWithoutToken: Bool = false
    /// The names under which a proxy reaches a loopback listener.
    package var allowedHosts: [Host] = []

    /// For the dashboard's listener.
    package var tls: TLSFiles?
    package var admission: AdmissionSettings?

    static let keys: [String] =
        ["interval", "wait", "listen", "listen_without_token", "allowed_hosts", "tls", "admission", "dashboard_url"]
        + Secret.keys("token") + Secret.keys("write_token")

    init() {}

    init(_ fields: Fields, folder: String) throws(InputError) {
        interval =
            try fields.value("interval", "a time span of 1s or more") {
                Double(span: $0).flatMap { $0 >= 1 ? $0 : nil }
            } ?? interval
        wait = try fields.span("wait") ?? wait
        listen = try fields.value("listen", "an IP address and a port", HostPort.init(listening:))
        token = try Secret("token", in: fields, folder: folder)
        tls = try fields["tls"].map { node throws(InputError) in
            try TLSFiles(try Fields(node, of: "`tls`", keys: TLSFiles.keys), folder: folder)
        }
        admission = try fields["admission"].map { node throws(InputError) in try AdmissionSettings(node, folder: folder)
        }
        writeToken = try Secret("write_token", in: fields, folder: folder)
        dashboardURL = try fields.value("dashboard_url", "a URL with no password and no query") { text in
            text.wholeMatch(of: compiledOnce(/https?:\/\/[^\s@?#]+/)) == nil
                ? nil : text.hasSuffix("/") ? text : text + "/"
        }
        mayListenWithoutToken = try fields.flag("listen_without_token") ?? false
        allowedHosts = try fields.items("allowed_hosts").map { item throws(InputError) in
            try item.value("allowed_hosts", "a host name or an address") { try? TypedHost($0).host }
        }
    }
}
