import Lab
import Support
import System
import Testing

@testable import Samples

/// A Pebble ACME server on loopback, which passes every challenge. Each start makes a new root and intermediate.
struct Pebble {
    let directory: String
    let root: String
    let rootKey: String
    private let process: Running

    /// `acme.pem` in the scratch folder is what clients must trust to talk to it.
    init(in scratch: Scratch, environment more: [String: String] = [:]) throws {
        let (port, admin) = (try freePort(), try freePort())
        if (try? scratch.read("acme.pem")) == nil {
            var request = LabCertificate.Request.server(["127.0.0.1"])
            request.extensions["basicConstraints"] = "CA:TRUE"
            try scratch.write("acme", chain: [try LabCertificate(request)])
        }
        try scratch.write(
            "pebble-\(port).json",
            """
            {"pebble": {"listenAddress": "127.0.0.1:\(port)", "managementListenAddress": "127.0.0.1:\(admin)",
                        "certificate": "acme.pem", "privateKey": "acme.key", "certificateValidityPeriod": 7776000}}
            """)
        let environment = ["PEBBLE_VA_ALWAYS_VALID": "1", "PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0"]
            .merging(more) { $1 }
        process = try scratch.serve(["pebble", "-config", "pebble-\(port).json"], port: port, environment: environment)
        try eventually("Pebble's admin port opens") { isListening(admin) }
        directory = "https://127.0.0.1:\(port)/dir"
        root = try scratch.shell("curl -fsS --cacert acme.pem https://127.0.0.1:\(admin)/roots/0")
        rootKey = try scratch.shell("curl -fsS --cacert acme.pem https://127.0.0.1:\(admin)/root-keys/0")
    }

    /// How many certificates it has issued.
    var issued: Int { process.out.lines.count { $0.contains("Issued certificate serial") } }
}

extension Tree {
    /// The first shell command in a finding's fix.
    var command: String { self["fix"].text.split(separator: "`").dropFirst().first.map(String.init) ?? "false" }
}

/// With which a shell finds the program under test by its name.
let onPath = ["PATH": pinwatchPath.folder + ":/usr/sbin:/usr/bin:/sbin:/bin"]
