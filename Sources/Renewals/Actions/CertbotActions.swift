import Documents
import FoundationEssentials
import Model
import PKI
import Servers
import Support
import System

extension Certbot: ChangeableClient {
    static let hasArchive: Bool = true
    static let authoritySettings: [String] = [
        "server", "preferred_chain", "account", "preferred_profile", "required_profile",
    ]
    static let strictReuseSetting: String? = "reuse_key"
    /// certbot runs the hooks in a folder in the order of their names, and a plus comes before dots and digits.
    private static let scriptName: String = "+pinwatch"
    private static let reloadPrefix: String = "pinwatch-reload-"

    /// Its `--config-dir`.
    private static func home(of lineage: Lineage) -> String {
        let conf = Files.absolute(lineage.settingsFile ?? "")
        return (Files.resolved(conf.folder) ?? conf.folder).folder
    }

    static func keptFolder(of lineage: Lineage) -> String {
        home(of: lineage).joining(KeptFolder.name).joining(lineage.name)
    }

    static func settings(of lineage: Lineage, on machine: Machine) throws -> ClientSettings {
        ClientSettings(path: try lineage.requireSettingsFile(), syntax: .certbot)
    }

    static func lock(of lineage: Lineage, on machine: Machine) -> ForeignLock.Kind? {
        .record(path: home(of: lineage).joining(".certbot.lock"))
    }

    static func runs(of lineage: Lineage, on machine: Machine) -> [ScheduledRun] {
        CertbotOverrides.activeRuns(
            folder: home(of: lineage), name: lineage.name, hosts: lineage.hostNames, on: machine)
    }

    static func livePaths(of lineage: Lineage) -> [String] {
        PairBytes.partNames.map { lineage.keyFolder.joining($0 + ".pem") }
    }

    /// As the next version in the archive: certbot moves its links to the newest version at every run, so an older one
    /// would not last. Four links cannot move at one moment, so the version that they lead to has the pair meanwhile.
    static func adopt(_ pair: PairBytes, into lineage: Lineage, version: String?, on machine: Machine) throws
        -> [[FileState]]
    {
        let live = livePaths(of: lineage)
        guard let linked = live.lazy.compactMap(Files.linkTarget).first?.folder else {
            throw InputError(file: lineage.keyFolder, "holds no links to certbot's archive")
        }
        let archive = Files.resolved(lineage.keyFolder.joining(linked)) ?? linked
        let numbers = try Files.names(in: archive).filter { !$0.hasPrefix(".") }.compactMap {
            Int($0.filter(\.isNumber))
        }
        let names = PairBytes.partNames.map { "\($0)\((numbers.max() ?? 0) + 1).pem" }
        var steps: (lend: [FileState], add: [FileState], link: [FileState], giveBack: [FileState]) = ([], [], [], [])
        for (index, link) in live.enumerated() {
            let mode: UInt32 = link == lineage.keyFolder.joining("privkey.pem") ? 0o600 : 0o644
            let old = Files.linkTarget(link).map { archive.joining($0.fileName) }.flatMap {
                Files.size($0) > 0 ? $0 : nil
            }
            var added = FileState(archive.joining(names[index]), bytes: pair.parts[index], mode: mode)
            if let old {
                added = FileState(added.path, bytes: pair.parts[index], like: old)
                steps.lend.append(FileState(old, bytes: pair.parts[index]))
                steps.giveBack.append(FileState(old, bytes: try Files.read(old).bytes))
            }
            steps.add.append(added)
            steps.link.append(FileState(link, linkTo: linked.joining(names[index])))
        }
        return [steps.lend] + (steps.add + steps.link + steps.giveBack).map { [$0] }
    }

    static func keepKey(of lineage: Lineage, kind: PublicKey.Kind, in edits: inout TextEdits, on machine: Machine)
        throws
    {
        let conf = try settings(of: lineage, on: machine)
        try conf.set(try keySettings(for: kind, in: conf), in: &edits)
    }

    /// certbot refuses to reuse a key that is not of the type and size in the conf.
    private static func keySettings(for kind: PublicKey.Kind, in conf: ClientSettings) throws -> [String: String?] {
        var values: [String: String?] = ["reuse_key": "True"]
        for (flag, value) in CertbotRules.flags(for: kind) {
            let name = flag.replacing("-", with: "_")
            if try !["2048", "secp256r1"].contains(value) || !conf.values(of: [name]).isEmpty { values[name] = value }
        }
        return values
    }

    /// From version 4.1, the CA's "renew now" beats the threshold unless certbot is told not to ask.
    static func pauseSettings(until end: Date, for leaf: Certificate, isDue: Bool) -> [String: String] {
        let hours = Int((leaf.notAfter.timeIntervalSince(end) / .hour).rounded(.up))
        return ["ari_retry_after": end.localISO].merging(isDue ? ["renew_before_expiry": "\(hours) hours"] : [:]) { $1 }
    }

    /// One script serves all lineages of a config.
    static func addHook(_ script: HookScript, to lineage: Lineage, in edits: inout TextEdits, on machine: Machine)
        throws -> String
    {
        let folder = home(of: lineage).joining("renewal-hooks/deploy")
        func isOurs(_ name: String) throws -> Bool {
            let file = try Files.read(folder.joining(name), mayBeEmpty: true)
            return file.mentions(HookScript.mark) && file.mentions("--config \(script.config.shellWord) ")
        }
        let isFree = try !Files.exists(folder.joining(scriptName)) || isOurs(scriptName)
        let path = folder.joining(scriptName + (isFree ? "" : "-" + fingerprint(of: [script.config])))
        try edits.write(path, script.lines(then: ["exit \"$status\""]), mode: 0o755)
        return path
    }

    static func addReload(_ lines: [String], to lineage: Lineage, in edits: inout TextEdits) throws {
        let lineageTest = "[ \"${RENEWED_LINEAGE##*/}\" = \(lineage.name.shellWord) ] || exit 0"
        let path = home(of: lineage).joining("renewal-hooks/deploy/" + reloadPrefix + lineage.name)
        try edits.write(path, HookScript.heading + [lineageTest] + lines, mode: 0o755)
    }

    static func hookInput(for lineage: Lineage) -> (arguments: [String], variables: [String: String]) {
        ([], ["RENEWED_LINEAGE": lineage.keyFolder, "RENEWED_DOMAINS": lineage.hostNames.joined(separator: " ")])
    }

    /// The installers for nginx and Apache only reload their server, and would edit its config if they were run.
    static func deployment(of lineage: Lineage, on machine: Machine) throws -> [ClientCommand] {
        let folder = home(of: lineage)
        let rules = try CertbotRules(lineage, folder: folder, on: machine)
        let variables = hookInput(for: lineage).variables
        func hooks(_ kind: String) -> [ClientCommand] {
            let configured = rules.hook(kind).map {
                ClientCommand("certbot's \(kind) hook", shell: $0, variables: variables)
            }
            let files = rules.hookFiles(kind, folder: folder).filter {
                $0.fileName.removingPrefix(reloadPrefix) ?? lineage.name == lineage.name
            }
            let all =
                files.map { ClientCommand($0, shell: $0.shellWord, variables: variables) }
                + [configured].compactMap(\.self)
            return all.map { $0.at(ClientCommand.Stage(kind)) }
        }
        let installer = rules.installer.map { installer in
            let words =
                [program(of: runs(of: lineage, on: machine).first, on: machine), "install", "--non-interactive"]
                + ["--cert-name", lineage.name, "--installer", installer, "--config-dir", folder] + rules.folderFlags
            return ClientCommand(
                "certbot's \(installer) installer", ["nginx", "apache"].contains(installer) ? ["true"] : words)
        }
        return hooks("pre") + hooks("deploy") + [installer].compactMap(\.self) + hooks("post")
    }

    static func copy(_ lineage: Lineage, holding pair: PairBytes, to work: String, on machine: Machine) throws -> String
    {
        let (conf, name) = (try settings(of: lineage, on: machine), lineage.name)
        var lines = try Files.read(conf.path).text().lines
        let dropped = ["installer", "renew_hook", "deploy_hook", "autorenew"].map { ($0, String?.none) }
        conf.set(try keySettings(for: pair.publicKey().kind, in: conf).merging(dropped) { $1 }, in: &lines)
        lines.removeAll { line in (PairBytes.partNames + ["archive_dir"]).contains(line.prefix { $0 != "=" }.trimmed) }
        let places =
            ["archive_dir = \(work)/archive/\(name)"]
            + PairBytes.partNames.map { "\($0) = \(work)/live/\(name)/\($0).pem" }
        for folder in ["renewal", "renewal-hooks", "archive/" + name, "live/" + name] {
            try Files.makeFolder(work.joining(folder))
        }
        try Files.write(Array((places + lines).asText.utf8), to: work.joining("renewal/\(name).conf"), mode: 0o600)
        for (kind, bytes) in zip(PairBytes.partNames, pair.parts) {
            try Files.write(bytes, to: work.joining("archive/\(name)/\(kind)1.pem"), mode: 0o600)
            try Files.link(work.joining("live/\(name)/\(kind).pem"), to: "../../archive/\(name)/\(kind)1.pem")
        }
        return work.joining("renewal/\(name).conf")
    }

    /// certbot has no flag for a key of one's own, so it renews the copy. A deploy hook may be set in `cli.ini` under
    /// either of its names, and certbot refuses two that differ.
    static func order(_ pair: PairBytes, like lineage: Lineage, in work: String, on machine: Machine) throws -> Order {
        let home = home(of: lineage)
        for shared in ["accounts", "renewal-hooks/pre", "renewal-hooks/post"] where Files.exists(home.joining(shared)) {
            try Files.link(work.joining(shared), to: home.joining(shared))
        }
        let all = runs(of: lineage, on: machine)
        let ownFlags =
            [("--cert-name", lineage.name), ("--config-dir", work), ("--work-dir", work.joining("work"))]
            + [("--logs-dir", work.joining("logs")), ("--deploy-hook", "true"), ("--renew-hook", "true")]
            + [("--installer", "null")] + CertbotRules.flags(for: try pair.publicKey().kind).map { ("--" + $0, $1) }
        let switches = ["--force-renewal", "--no-random-sleep-on-renew", "--non-interactive", "--reuse-key"]
        let scheduled = try all.first { $0.words.contains("renew") }?.arguments(
            without: ownFlags.map(\.0) + ["-i"],
            orSwitches: switches + ["-q", "--quiet", "--new-key", "--no-reuse-key", "--keep", "--keep-until-expiring"])
        let flags = (scheduled?.dropFirst() ?? ["renew"]).flatMap { word in
            ["--nginx", "--apache"].contains(word) ? ["--authenticator", String(word.dropFirst(2))] : [word]
        }
        let words = [program(of: all.first, on: machine)] + flags + switches + ownFlags.flatMap { [$0, $1] }
        return Order(command: ClientCommand(name, words), chain: work.joining("live/\(lineage.name)/fullchain.pem"))
    }

    /// The command that made the conf, as the conf has it. Nil if a hook in it may hold a token.
    static func command(ordering names: [String], for lineage: Lineage, kind: PublicKey.Kind) throws -> String? {
        let conf = try IniFile(try Files.read(try lineage.requireSettingsFile()))
        let saved = conf["renewalparams"].values.mapValues(\.text).filter { !["", "None"].contains($0.value) }
        guard !saved.contains(where: { $0.key.hasSuffix("_hook") && $0.value.contains(compiledOnce(/=|:\/\/|\w{24}/)) })
        else {
            return nil
        }
        let plugins = [saved["authenticator"], saved["installer"]].compactMap { $0?.replacing("-", with: "_") }
        let spelt = [
            "renew_hook": "deploy-hook", "pref_challs": "preferred-challenges", "http01_port": "http-01-port",
            "http01_address": "http-01-address",
        ]
        let flags = saved.sorted { $0.key < $1.key }.filter { name, value in
            let isPlain = ["authenticator", "installer"].contains(name) || authoritySettings.contains(name)
            let isPlugins = plugins.contains { name.hasPrefix($0 + "_") } && !["True", "False"].contains(value)
            return name != "webroot_path"
                && (isPlain || isPlugins || spelt[name] != nil || name.hasSuffix("_hook") || name.hasSuffix("_dir"))
        }.flatMap { ["--" + (spelt[$0] ?? $0.replacing("_", with: "-")), $1.replacing(compiledOnce(/,$/), with: "")] }
        let lastRoot = saved["webroot_path"]?.split(separator: ",").last?.trimmed
        let domains = names.flatMap { name in
            let root = saved["authenticator"] == "webroot" ? conf["webroot_map"][name] ?? lastRoot : nil
            return (root.map { ["-w", $0] } ?? []) + ["-d", name]
        }
        let words =
            [name, saved["installer"] == nil ? "certonly" : "run", "-n", "--cert-name", lineage.name] + flags + domains
            + CertbotRules.flags(for: kind).flatMap { ["--" + $0, $1] } + ["--expand", "--reuse-key"]
        return words.map(\.shellWord).joined(separator: " ")
    }
}
