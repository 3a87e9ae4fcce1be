import FoundationEssentials
import Servers
import Support
import System

/// Where pinwatch keeps what it remembers for a config, if nothing names a place.
package struct StatePlace {
    static let lastGoodPrefix: String = ".last-good-config-"

    private let config: String
    private let environment: [String: String]

    package init(config: String, environment: [String: String]) {
        self.config = Files.absolute(config)
        self.environment = environment
    }

    /// That of the config in /etc/pinwatch, and of an action that has no config.
    package static func systemFolder(environment: [String: String]) -> String {
        ServerMachine(environment: environment).path("/var/lib/pinwatch")
    }

    package var folder: String {
        environment["STATE_DIRECTORY"]?.split(separator: ":").first.map(String.init) ?? folderOutsideUnit
    }

    private var folderOutsideUnit: String {
        let isSystems = ["/etc/pinwatch", ServerMachine(environment: environment).path("/etc/pinwatch")].contains {
            Files.isSame($0, config.folder)
        }
        return isSystems ? StatePlace.systemFolder(environment: environment) : config.folder
    }

    /// Two configs in one folder have a state file each.
    package var stateFile: String {
        let stem = config.fileName.replacing(compiledOnce(/\.(ya?ml|json)$/), with: "")
        return folder.joining(stem == "pinwatch" ? "state.db" : stem + ".state.db")
    }

    /// This run's own comes first. A unit and a hook may have different folders.
    private var lastGoodPaths: [String] {
        [folder, folderOutsideUnit].distinct.map { $0.joining(StatePlace.lastGoodPrefix + fingerprint(of: [config])) }
    }

    /// Without the copy, a broken config is only an error, and a folder that cannot be written is the state file's finding.
    func keepAsLastGood(_ file: InputFile) {
        let path = lastGoodPaths[0]
        guard Files.readIfPossible(path)?.bytes != file.bytes else { return }
        do {
            try Files.makeFolder(path.folder)
            try Files.write(file.bytes, to: path, mode: 0o600)
        } catch {
            return
        }
    }

    /// The config as it was when it last loaded. It may name commands, so a copy that others could have written is none.
    func lastGood(named name: String) -> InputFile? {
        let copies = lastGoodPaths.filter { FileAccess(of: $0)?.isOnlyOurs == true }.sorted {
            Files.modified($0) ?? .distantPast > Files.modified($1) ?? .distantPast
        }
        return copies.lazy.compactMap(Files.readIfPossible).first.map { InputFile(name: name, bytes: $0.bytes) }
    }
}
