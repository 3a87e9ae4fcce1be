import Foundation
import Lab
import Support
import Testing

@testable import Samples

/// A server with certbot's files and an install folder, which reports in a metrics file.
struct ReportingServer {
    let site: Site
    let name: String
    /// Runs a command on it.
    var prefix: [String] = []
    var scratch: Scratch { site.scratch }

    /// `config` must give its releases and its `metrics_file`.
    init(_ name: String, of site: Site, address: String, prefix: [String] = [], config: String) throws {
        self.site = site
        self.name = name
        self.prefix = prefix
        try scratch.write(
            "\(name)/pinwatch.yaml",
            """
            ca_files: [../roots.pem]
            endpoints: [{ host: api.test, connect: ["\(address)"], renewal: le/renewal/api.test.conf, install_to: tls }]
            \(config)
            """)
    }

    @discardableResult
    func run(_ line: String, environment: [String: String] = [:]) throws -> Finished {
        let words = (line + " --config \(name)/pinwatch.yaml --format json").split(separator: " ").map(String.init)
        return try scratch.run(prefix + [pinwatchPath] + words, environment: environment)
    }

    /// certbot has been issued `chain`, and calls its hook.
    @discardableResult
    func renew(to chain: [LabCertificate]) throws -> Finished {
        try site.certbot(versions: [chain], "key_type = ecdsa\nreuse_key = True\nrenew_hook = pinwatch hook")
        try scratch.shell("rm -rf \(name)/le; mv le \(name)")
        return try run("hook", environment: ["RENEWED_LINEAGE": scratch["\(name)/le/live/api.test"]])
    }
}
