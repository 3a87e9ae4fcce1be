import Config
import FoundationEssentials
import Model
import Support
import System

/// The flags that commands share, and the environment that they run in.
package struct Options: Sendable {
    package var config: String?
    package var apps: [String] = []
    package var pins: [Pin] = []
    package var devices: [Device] = []
    package var connect: [TypedHost] = []
    package var nameServers: [HostPort] = []
    package var flavor: String?
    package var state: String?
    package var caFiles: [String] = []
    /// Judge as of this time instead of now.
    package var at: Date?
    package var timeout: Double = 10
    /// The command remembers, so a config that names no state file gets one in the usual place.
    package var needsState: Bool = false
    /// The command changes files, runs commands or sends alerts, as its config directs.
    package var acts: Bool = false
    /// The command goes on running, and must notice files that change.
    package var watchesFiles: Bool = false
    package var environment: [String: String]
    /// The values that came from environment files.
    package internal(set) var secrets: Secrets = Secrets()
    /// The variables in `environment` that came from the file beside the config.
    var namesFromFile: [String] = []

    /// The kinds of channel that a config may list.
    package let channelForms: [ServiceForm]

    package init(environment: [String: String], channelForms: [ServiceForm]) {
        self.environment = environment
        self.channelForms = channelForms
    }

    /// The flags that name `config` and the apps and roots, wherever the command is run.
    func appFlags(config: String?) -> [String] {
        let files = [("--config", [config].compactMap(\.self)), ("--app", apps), ("--ca-file", caFiles)]
        return files.flatMap { flag, paths in paths.flatMap { [flag, Files.absolute($0)] } }
            + pins.flatMap { ["--pin", $0.base64] }
    }

    var mayAct: Bool { acts || needsState }
    package var time: Date { at ?? Date() }
    /// For encrypted keys and PKCS#12 files. It is never a flag, which other users could read.
    package var password: String? { environment["PINWATCH_PASSWORD"] }
}
