import Documents
import Model
import PKI
import Support
import System

/// lego stores no setting with a certificate. Key reuse shows only in its scheduled command, or from version 5 in
/// `.lego.yml`.
enum Lego: ACMEClient {
    static let name: String = "lego"
    static let scheduledProgram: String? = name

    static func usualPlaces(on machine: Machine) -> [String] {
        machine.homes.map { $0.joining(".lego") } + [machine.path("/etc/lego"), machine.path("/var/lib/lego")]
            + machine.runs(of: name).compactMap(storage)
    }

    static func lineages(inFolder path: String, on machine: Machine) throws -> [Lineage]? {
        let folder = path.fileName == "certificates" ? path : path.joining("certificates")
        let chains = machine.names(in: folder).filter { $0.hasSuffix(".crt") && !$0.hasSuffix(".issuer.crt") }
        guard !chains.isEmpty else { return nil }
        return chains.compactMap { name in
            machine.attempt { try lineage(folder.joining(String(name.dropLast(".crt".count))), on: machine) }
        }
    }

    static func lineages(in file: InputFile, on machine: Machine) throws -> [Lineage]? {
        if file.name.folder.fileName == "certificates",
            let stem = file.name.firstMatch(of: compiledOnce(/^(.*)\.(crt|json|key)$/))?.1
        {
            return [try lineage(String(stem), on: machine)]
        }
        if [".lego.yml", ".lego.yaml"].contains(file.name.fileName) {
            let document = try YAML.document(in: file)
            let storage = file.name.folder.joining(document["storage"]?.text ?? ".lego")
            return try (document["certificates"]?.entries ?? []).map { entry in
                try lineage(
                    storage.joining("certificates/" + entry.key.replacing("*", with: "_")), entry: entry, on: machine)
            }
        }
        let runsInFile = machine.runs(of: name).filter { $0.place.file == file.name }
        guard !runsInFile.isEmpty else { return nil }
        return try runsInFile.compactMap { command in
            guard let domain = domains(of: command).first, let path = storage(of: command) else {
                return nil
            }
            return try lineage(path.joining("certificates/" + domain.replacing("*", with: "_")), on: machine)
        }
    }

    private static func domains(of run: ScheduledRun) -> [String] {
        run.words.values(of: "-d", "--domains").flatMap {
            (run.expanded($0) ?? $0).split(separator: ",").map(String.init)
        }
    }

    /// The folder that a command keeps its files in, if its schedule tells.
    private static func storage(of run: ScheduledRun) -> String? {
        let written = run.words.values(of: "--path").last ?? run.variables["LEGO_PATH"]
        guard let path = run.expanded(written ?? ".lego") else { return nil }
        let home = run.place.file.contains("/cron") ? run.user.flatMap(Account.init(named:)) : nil
        let folder = run.folder ?? home.flatMap { $0.isRoot ? nil : $0.home }
        return path.hasPrefix("/") ? path : folder?.joining(path)
    }

    /// `stem` is the certificate's path without its ending.
    private static func lineage(_ stem: String, entry: Node.Entry? = nil, on machine: Machine) throws -> Lineage {
        let name = stem.fileName.hasPrefix("_.") ? "*" + stem.fileName.dropFirst() : stem.fileName
        let storage = stem.folder.folder
        var lineage = Lineage(client: Lego.name, name: name, place: Place(stem + ".crt"))
        lineage.names = [name]
        lineage.certificates = try Lineage.certificates(at: stem + ".crt")
        if lineage.leaf != nil {
            lineage.certificates =
                (lineage.certificates + (try Lineage.certificates(at: stem + ".issuer.crt"))).distinct
        }
        lineage.readKey(at: stem + ".key")
        // `lego revoke` moves a certificate there.
        lineage.readRevoked(in: storage.joining("archives"), ending: ".\(stem.fileName).crt")
        lineage.skipped += machine.skippedSchedules
        lineage.schedule = .timeLeft(30 * .day)
        lineage.fix = "Add --reuse-key to the scheduled `lego ... renew` command (lego 5: `lego run`)."
        lineage.leaveOpen(
            "lego makes a new key unless its command has --reuse-key, and no scheduled command was found.")
        if let entry = try entry ?? configEntry(for: name, storage: storage) { try read(entry, into: &lineage) }
        let runs = runs(renewing: name, in: storage, on: machine)
        // Of several commands, one that makes a new key decides.
        if let run = runs.first(where: { !reusesKey($0) }) ?? runs.first {
            read(run, into: &lineage)
            if !run.isVersion4, runs.contains(where: \.isVersion4) {
                lineage.fix =
                    "Remove the `run` command from \(run.place), and schedule only `renew --reuse-key`. In lego 4, `run` always makes a new key."
            }
        }
        return lineage
    }

    static func runs(renewing name: String, in storage: String, on machine: Machine) -> [ScheduledRun] {
        machine.runs(of: Lego.name).filter { run in
            let names = domains(of: run) + run.words.values(of: "--cert.name")
            return run.words.contains { $0 == "renew" || $0 == "run" } && names.contains(name)
                && (run.mounts(storage)
                    || run.words.values(of: "--path").allSatisfy {
                        !$0.hasPrefix("/") || $0.contains("$") || Files.isSame($0, storage)
                    })
        }
    }

    private static func configEntry(for name: String, storage: String) throws -> Node.Entry? {
        let candidates = [storage.folder, storage].flatMap { folder in [".lego.yml", ".lego.yaml"].map(folder.joining) }
        guard let path = candidates.first(where: Files.exists) else { return nil }
        return try YAML.document(in: try Files.read(path))["certificates"]?.entries?.first { $0.key == name }
    }

    private static func read(_ entry: Node.Entry, into lineage: inout Lineage) throws {
        let setting = entry.value["renew"]?["reuseKey"]
        lineage.place = setting?.place ?? entry.place
        lineage.names = entry.value["domains"]?.list?.compactMap(\.text) ?? lineage.names
        lineage.schedule =
            entry.value["renew"]?["days"]?.text.flatMap(UInt16.init).map { .timeLeft(Double($0) * .day) } ?? .lastThird
        lineage.fix = "Set certificates.\(entry.key).renew.reuseKey to true in \(entry.place.file)."
        if let request = entry.value["csr"]?.text {
            let key = try KeyMaterial(try Files.read(entry.place.file.folder.joining(request))).keyFile
            lineage.keyPath = nil
            lineage.nextKey = key.key == lineage.leaf?.key ? .kept(key.key) : .staged(key.key)
            lineage.reason = "lego renews with the key of the request \(key.path)."
            lineage.fix = "Make the request \(key.path) again, from a key that the releases pin."
        } else if setting?.text?.lowercased() == "true" {
            lineage.keepKey("reuseKey is on, so lego uses the key that is on disk now.")
        } else {
            lineage.makeNewKey("lego makes a new key at each renewal, since reuseKey is not set.")
        }
    }

    /// Only lego 5 reads the variable.
    static func reusesKey(_ run: ScheduledRun) -> Bool {
        run.words.contains { ["--reuse-key", "-reuse-key", "--reuse-key=true"].contains($0.lowercased()) }
            || (!run.isVersion4 && ["true", "1"].contains(run.variables["LEGO_REUSE_KEY"]?.lowercased()))
    }

    private static func read(_ run: ScheduledRun, into lineage: inout Lineage) {
        let hasOpenWords = run.words.contains { $0.hasPrefix("$") }
        lineage.place = run.place
        lineage.names = domains(of: run)
        lineage.fix = "Add --reuse-key after `\(run.verb)` in \(run.place)."
        if reusesKey(run) {
            lineage.keepKey("Its command has --reuse-key, so lego uses the key that is on disk now.")
        } else if hasOpenWords {
            lineage.leaveOpen("The lego command takes words from a variable, which may or may not hold --reuse-key.")
        } else {
            lineage.makeNewKey("lego makes a new key at each renewal, since its command lacks --reuse-key.")
        }
        if !run.isVersion4 || run.words.contains("--dynamic") { lineage.schedule = .lastThird }
        if let days = run.words.values(of: "--days", "--renew-days").last.flatMap(UInt16.init) {
            lineage.schedule = .timeLeft(Double(days) * .day)
        }
        let skipped = lineage.skipped.count
        lineage.readHook(run.hook("deploy") ?? "")
        let mayHideHook = run.words.contains { $0.hasPrefix("$") && run.expanded($0)?.contains("pinwatch") != false }
        if !mayHideHook, !run.undecided.contains("LEGO_DEPLOY_HOOK") { lineage.concludeHooks(skippedBefore: skipped) }
        let server = run.words.values(of: "--server", "-s").last ?? run.variables["LEGO_SERVER"] ?? "letsencrypt"
        lineage.ordering.preferredChain = run.words.values(of: "--preferred-chain").last.flatMap(run.expanded)
        lineage.directory = run.expanded(server).flatMap(acmeDirectory(named:))
    }

    static func hookCall(event: [String], environment: [String: String]) -> HookCall? {
        guard event.isEmpty, let chain = environment.firstValue(of: "LEGO_HOOK_CERT_PATH", "LEGO_CERT_PATH"),
            let key = environment.firstValue(of: "LEGO_HOOK_CERT_KEY_PATH", "LEGO_CERT_KEY_PATH")
        else { return nil }
        var call = HookCall(client: name, chain: chain, key: key)
        call.issuer =
            environment.firstValue(of: "LEGO_HOOK_ISSUER_CERT_PATH", "LEGO_ISSUER_CERT_PATH") ?? chain.dropLast(
                ".crt".count) + ".issuer.crt"
        call.lineage = chain
        call.home = chain.folder
        call.keptFolder = chain.folder.folder.joining(KeptFolder.name).joining(
            String(chain.fileName.dropLast(".crt".count)))
        return call
    }
}
