import Documents
import FoundationEssentials
import Model
import PKI
import Servers
import Support
import System

/// Its settings go in the certificate's own config, so that the others stay as they are.
extension Dehydrated: ChangeableClient {
    static let hasArchive: Bool = true

    static func keptFolder(of lineage: Lineage) -> String { lineage.keyFolder.joining(KeptFolder.name) }
    /// Holds the path of the hook that dehydrated would have without the guard.
    static func earlierHookPath(of lineage: Lineage) -> String { keptFolder(of: lineage).joining("earlier-hook") }

    static func settings(of lineage: Lineage, on machine: Machine) throws -> ClientSettings {
        ClientSettings(path: try configs(of: lineage, on: machine).ownPath, syntax: .shell)
    }

    static func lock(of lineage: Lineage, on machine: Machine) throws -> ForeignLock.Kind? {
        guard lineage.settingsFile != nil else { return nil }
        let shared = try configs(of: lineage, on: machine).shared
        let path = shared["LOCKFILE"].flatMap { $0.isEmpty ? nil : $0 } ?? (shared["BASEDIR"] ?? "").joining("lock")
        let suffix = runs(of: lineage, on: machine).first?.words.values(of: "--lock-suffix").last
        return path.isDecidedByShell ? nil : .presence(path: path + (suffix.map { "-" + $0 } ?? ""))
    }

    static func runs(of lineage: Lineage, on machine: Machine) -> [ScheduledRun] {
        scheduled(for: lineage.keyFolder.folder, on: machine).map(\.run)
    }

    static func livePaths(of lineage: Lineage) -> [String] {
        PairBytes.partNames.map { lineage.keyFolder.joining($0 + ".pem") }
    }

    /// A refused renewal has used up the rollover key, which apps may pin.
    static func companions(of lineage: Lineage) -> [String] { [lineage.keyFolder.joining("privkey.roll.pem")] }

    /// Its versions are named by the second. During a renewal the new version itself gets the pair, since dehydrated
    /// goes on to link that one and to hand it to the other hook.
    static func adopt(_ pair: PairBytes, into lineage: Lineage, version: String?, on machine: Machine) throws
        -> [[FileState]]
    {
        let live = livePaths(of: lineage)
        let versions = try Files.names(in: lineage.keyFolder).filter { !$0.hasPrefix(".") }.compactMap {
            Int($0.filter(\.isNumber))
        }
        let present = version.flatMap { Int((Files.linkTarget($0) ?? $0).fileName.filter(\.isNumber)) }
        let second = present ?? max((versions.max() ?? 0) + 1, Int(Date().timeIntervalSince1970))
        let names = PairBytes.partNames.map { "\($0)-\(second).pem" }
        let files = zip(zip(names, live), pair.parts).map { file, bytes in
            FileState(lineage.keyFolder.joining(file.0), bytes: bytes, mode: 0o600, like: file.1)
        }
        return [files, zip(live, names).map { FileState($0, linkTo: $1) }]
    }

    static func keepKey(of lineage: Lineage, kind: PublicKey.Kind, in edits: inout TextEdits, on machine: Machine)
        throws
    {
        if lineage.keepsKey { return }
        try settings(of: lineage, on: machine).set(["PRIVATE_KEY_RENEW": "\"no\""], in: &edits)
    }

    static func pauseSettings(until end: Date, for leaf: Certificate, isDue: Bool) -> [String: String] {
        let days = max(2, (leaf.notAfter.timeIntervalSince(end) / .day).rounded())
        return isDue ? ["RENEW_DAYS": String(Int(days))] : [:]
    }

    /// dehydrated reads the certificate's config in a shell that has its other settings. So the config notes the hook
    /// that is set there at each run, and the script follows a later change of it.
    static func addHook(_ script: HookScript, to lineage: Lineage, in edits: inout TextEdits, on machine: Machine)
        throws -> String
    {
        let (path, note) = (scriptPath(of: lineage), earlierHookPath(of: lineage))
        let (shared, own, ownPath) = try configs(of: lineage, on: machine)
        let rest = [
            "# Exit code 2 stops a refused certificate that pinwatch could not replace.",
            "[ \"$1\" != sync_cert ] || [ \"$status\" != 2 ] || exit 2",
            "[ \"$1\" != deploy_cert ] || " + reloadLine(of: lineage),
            "earlier=$(cat \(note.shellWord))",
            unlessRehearsed("[ -z \"$earlier\" ] || exec \"$earlier\" \"$@\""),
        ]
        let isRenewal = "[ \"$1\" = sync_cert ] || [ \"$1\" = deploy_cert ]"
        try edits.write(path, script.lines(onlyIf: isRenewal, passing: " \"$@\"", then: rest), mode: 0o700)
        if !Files.exists(note) {
            let earlier = [own["HOOK"], shared["HOOK"]].compactMap(\.self).first { $0 != path } ?? ""
            try edits.write(note, [earlier.isDecidedByShell ? "" : earlier], mode: 0o600)
        }
        let lines = ["printf '%s\\n' \"${HOOK:-}\" >\(note.shellWord)", "HOOK=\(path.shellWord)"]
        // With DOMAINS_D, the config may lie where only root can write.
        if Account(ownerOf: Files.exists(ownPath) ? ownPath : ownPath.folder) != edits.writer { edits.writer = nil }
        try edits.edit(ownPath) { all in
            let hookLine = all.lastIndex { $0.contains(compiledOnce(/\bHOOK=/)) }
            if hookLine.map({ Array(all[max(0, $0 - 1)...$0]) }) != lines {
                all = all.filter { !lines.contains($0) } + lines
            }
        }
        return path
    }

    static func hookInput(for lineage: Lineage) -> (arguments: [String], variables: [String: String]) {
        let files = ["privkey", "cert", "fullchain", "chain"].map { lineage.keyFolder.joining($0 + ".pem") }
        let second = Files.linkTarget(files[1])?.filter(\.isNumber) ?? "0"
        let variables: [String: String?] = [
            "CONFIG": lineage.settingsFile, "CERTDIR": lineage.keyFolder.folder, "alias": lineage.name,
            "altnames": lineage.hostNames.joined(separator: " "),
        ]
        return (
            ["deploy_cert", lineage.hostNames.first ?? lineage.name] + files + [second],
            variables.compactMapValues(\.self)
        )
    }

    static func deployment(of lineage: Lineage, on machine: Machine) throws -> [ClientCommand] {
        guard lineage.settingsFile != nil else { return [] }
        let (shared, own, _) = try configs(of: lineage, on: machine)
        var (deploy, variables) = hookInput(for: lineage)
        variables["BASEDIR"] = shared["BASEDIR"]
        let sync = ["sync_cert"] + deploy[2...5] + [lineage.keyFolder.joining("cert.csr")]
        let events: [(Settings, [String], ClientCommand.Stage)] = [
            (shared, ["startup_hook"], .pre), (own, sync, .deploy), (own, deploy, .deploy),
            (shared, ["exit_hook"], .post),
        ]
        return try events.compactMap { settings, arguments, stage in
            guard let (hook, place) = settings.values["HOOK"], !hook.isEmpty else { return nil }
            guard !hook.isDecidedByShell else { throw InputError(place, "HOOK is decided when the config runs") }
            return ClientCommand("dehydrated's hook for \(arguments[0])", [hook] + arguments, variables: variables).at(
                stage)
        }
    }

    static func copy(_ lineage: Lineage, holding pair: PairBytes, to work: String, on machine: Machine) throws -> String
    {
        let folder = work.joining("certs/" + lineage.name)
        try Files.makeFolder(folder)
        for (kind, bytes) in zip(PairBytes.partNames, pair.parts) {
            try Files.write(bytes, to: folder.joining("\(kind)-1.pem"), mode: 0o600)
            try Files.link(folder.joining(kind + ".pem"), to: "\(kind)-1.pem")
        }
        try Files.write(Array("BASEDIR=\(work.shellWord)\n".utf8), to: work.joining("config"))
        return work.joining("config")
    }

    /// `--signcsr` reads no certificate's own config, so that is the last of the further configs that it gets.
    static func order(_ pair: PairBytes, like lineage: Lineage, in work: String, on machine: Machine) throws -> Order {
        let config = try lineage.requireSettingsFile()
        let (shared, _, ownPath) = try configs(of: lineage, on: machine)
        let run = runs(of: lineage, on: machine).first
        let further = try shared["CONFIG_D"].flatMap { $0.isEmpty ? nil : try Files.paths(in: $0) } ?? []
        let hook = run?.words.values(of: "-k", "--hook").last.flatMap { run?.expanded($0) }
        var lines = ["BASEDIR=\(config.folder.shellWord)"]
        lines += ([config] + further.filter { $0.hasSuffix(".sh") }).map { ". " + $0.shellWord } + ["CONFIG_D="]
        if let hook { lines.append("HOOK=" + hook.shellWord) }
        if Files.exists(ownPath) { lines.append(". " + ownPath.shellWord) }
        try Files.write(Array(lines.asText.utf8), to: work.joining("config"))
        let key = try PrivateKey(InputFile(name: "the key", bytes: pair.key))
        try Files.write(Array(try key.request(for: lineage.hostNames).utf8), to: work.joining("request.pem"))
        let flags = try run?.arguments(
            without: ["-f", "--config", "-k", "--hook", "-d", "--domain", "--alias", "--lock-suffix"],
            orSwitches: ["-c", "--cron", "-n", "--no-lock", "-gc", "--cleanup"])
        let beside = config.folder.joining(name)
        let words =
            [run == nil && Files.isExecutable(beside) ? beside : program(of: run, on: machine)]
            + (flags?.dropFirst() ?? [])
            + ["--no-lock", "--config", work.joining("config"), "--signcsr", work.joining("request.pem")]
        let chain = work.joining("fullchain.pem")
        var line = words.map(\.shellWord).joined(separator: " ") + " >" + chain.shellWord
        // Only `--cron` sends these two events, but for `exit_hook` after an error.
        if let userHook = hook ?? shared["HOOK"], !userHook.isEmpty, !userHook.isDecidedByShell {
            line = "\(userHook.shellWord) startup_hook && \(line) && { \(userHook.shellWord) exit_hook || :; }"
        }
        return Order(
            command: ClientCommand(
                name, shell: line, variables: ["CONFIG": config, "BASEDIR": shared["BASEDIR"] ?? config.folder]),
            chain: chain)
    }

    /// The settings of all its certificates, those of this one, and this one's own config.
    private static func configs(of lineage: Lineage, on machine: Machine) throws -> (
        shared: Settings, own: Settings, ownPath: String
    ) {
        let main = try read(config: try Files.read(try lineage.requireSettingsFile(), mayBeEmpty: true))
        let shared = settings(for: lineage.keyFolder.folder, else: main, on: machine) ?? main
        let path =
            shared["DOMAINS_D"].flatMap { $0.isEmpty ? nil : $0.joining(lineage.name) }
            ?? lineage.keyFolder.joining("config")
        var merged = shared
        if Files.exists(path) { try merged.readShell(try Files.read(path, mayBeEmpty: true)) }
        return (shared, merged, path)
    }
}
