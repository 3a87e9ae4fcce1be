import Config
import Support
import System

/// Which config a run reads.
package struct ConfigPlace {
    private static let local: String = "pinwatch.yaml"
    private static let system: String = "/etc/pinwatch/pinwatch.yaml"

    package let path: String
    /// It merely lies in the current folder, and another user may have written it.
    package private(set) var isForeign: Bool = false
    /// What a person should know about the choice.
    package private(set) var note: String?

    /// Nil if the run has no config.
    package init?(_ options: Options) {
        if let named = options.config {
            path = named
        } else if !options.apps.isEmpty || !options.pins.isEmpty {
            return nil
        } else if let named = options.environment["PINWATCH_CONFIG"], !named.isEmpty {
            path = named
        } else if !Files.exists(ConfigPlace.local) {
            guard Files.exists(ConfigPlace.system) else { return nil }
            path = ConfigPlace.system
        } else if Files.isOnlyOurs(ConfigPlace.local) || Files.isSame(".", ConfigPlace.system.folder) {
            path = ConfigPlace.local
        } else if options.mayAct, Files.exists(ConfigPlace.system) {
            path = ConfigPlace.system
            note = "another user may have written ./\(ConfigPlace.local), so \(path) is used"
        } else {
            (path, isForeign) = (ConfigPlace.local, true)
            let use = "it is only judged by; to use its state and secrets too, give --config \(path)"
            note = options.mayAct ? nil : "another user may have written ./\(path), so \(use)"
        }
    }

    /// A foreign one is refused by a command that acts, and if it names a file of secrets that is not its owner's.
    func config(in file: InputFile, for options: Options) throws(InputError) -> Config {
        guard isForeign else { return try Config(file, channels: options.channelForms) }
        let cause = "another user may have written it; read it, and then name it with --config \(path)"
        guard !options.mayAct else { throw InputError(file: path, "is not acted on, since \(cause)") }
        let config = try Config(file, channels: options.channelForms).foreign
        let owner = Account(ownerOf: path).flatMap { $0.isRoot || $0 == .current ? nil : $0 }
        if let secret = config.secrets.first(where: { !$0.isWithinReach(of: owner) }) {
            throw InputError(secret.place, "the config gets no secret from that file, since \(cause)")
        }
        return config
    }
}
