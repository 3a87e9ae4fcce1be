import Documents
import OSSupport
import PinCore

/// What beats a lineage's conf: each `cli.ini`, then the flags of the scheduled command. Names are the flags'.
struct CertbotOverrides {
    private(set) var settings: Settings = Settings()

    private static let switches: [String] = ["reuse-key", "no-reuse-key", "new-key"]
    private static let options: [String] = ["key-type", "rsa-key-size", "elliptic-curve", "deploy-hook", "installer"]

    init(folder: String, name: String, on machine: Machine) throws {
        let commands = machine.commands(of: "certbot").map(\.command).filter { command in
            command.words.contains("renew") && command.words.values(of: "--cert-name").allSatisfy { $0 == name }
                && isSameFile(command.words.values(of: "--config-dir").last ?? machine.path("/etc/letsencrypt"), folder)
        }
        let home = machine.environment["XDG_CONFIG_HOME"] ?? machine.homes[0].joining(".config")
        let files = [
            machine.path("/etc/letsencrypt/cli.ini"), folder.joining("cli.ini"), home.joining("letsencrypt/cli.ini"),
        ]
        for path in (files + commands.flatMap { $0.words.values(of: "-c", "--config") }).distinct
        where Files.size(path) > 0 {
            for (name, value) in try IniFile(try Files.read(path)).sections.values.flatMap(\.values) {
                settings.set(name.removingPrefix("--") ?? name, to: value.text, at: value.place)
            }
        }
        for (words, place) in commands {
            for name in CertbotOverrides.switches where words.contains("--" + name) {
                settings.set(name, to: "true", at: place)
            }
            for name in CertbotOverrides.options {
                if let value = words.values(of: "--" + name).last { settings.set(name, to: value, at: place) }
            }
        }
    }

    /// Where a switch is turned on.
    func turnsOn(_ name: String) -> Place? {
        settings[name].flatMap {
            ["", "true", "yes", "1", "on"].contains($0.lowercased()) ? settings.place(of: name) : nil
        }
    }
}
