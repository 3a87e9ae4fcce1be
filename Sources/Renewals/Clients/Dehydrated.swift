import Documents
import FoundationEssentials
import Model
import PKI
import Servers
import Support
import System

enum Dehydrated: ACMEClient {
    static let name: String = "dehydrated"
    static let scheduledProgram: String? = name

    static func usualPlaces(on machine: Machine) -> [String] {
        machine.runs(of: name).flatMap { $0.words.values(of: "-f", "--config") }.map(machine.reach)
            + defaultConfig(on: machine)
    }

    /// The scheduled commands that renew the certificates in `certs`, each with the settings of its config and its flags.
    static func scheduled(for certs: String, on machine: Machine) -> [(run: ScheduledRun, settings: Settings)] {
        machine.runs(of: name).compactMap { run in
            let (words, place) = (run.words, run.place)
            guard words.contains("-c") || words.contains("--cron"),
                let config = words.values(of: "-f", "--config").last.map(machine.reach)
                    ?? defaultConfig(on: machine).first,
                var settings = machine.readIfAllowed(config, as: { try read(config: $0) }),
                Files.isSame(words.values(of: "-o", "--out").last ?? certificatesFolder(in: settings), certs)
            else { return nil }
            if let hook = words.values(of: "-k", "--hook").last { settings.set("HOOK", to: hook, at: place) }
            return (run, settings)
        }
    }

    /// What a scheduled run goes by. Of several, one that makes a new key decides.
    static func settings(for certs: String, else given: Settings?, on machine: Machine) -> Settings? {
        let scheduled = scheduled(for: certs, on: machine).map(\.settings)
        return scheduled.first { $0["PRIVATE_KEY_RENEW"] != "no" } ?? scheduled.first ?? given
    }

    private static func certificatesFolder(in settings: Settings) -> String {
        settings["CERTDIR"] ?? (settings["BASEDIR"] ?? "").joining("certs")
    }

    private static func defaultConfig(on machine: Machine) -> [String] {
        Array(
            ["/etc/dehydrated/config", "/usr/local/etc/dehydrated/config"].map(machine.path).filter(Files.exists)
                .prefix(1))
    }

    static func lineages(inFolder path: String, on machine: Machine) throws -> [Lineage]? {
        let isLineage = path.folder.fileName == "certs" && Files.exists(path.joining("fullchain.pem"))
        let base = isLineage ? path.folder.folder : path
        let hasLineages = machine.names(in: base.joining("certs")).contains {
            Files.exists(base.joining("certs/\($0)/fullchain.pem"))
        }
        let ownConfig =
            Files.exists(base.joining("config")) && !Files.isFolder(base.joining("config"))
            ? base.joining("config") : nil
        guard hasLineages else {
            return try ownConfig.flatMap { try lineages(in: try Files.read($0, mayBeEmpty: true), on: machine) }
        }
        var settings = try (ownConfig ?? defaultConfig(on: machine).first).map {
            try read(config: try Files.read($0, mayBeEmpty: true))
        }
        if ownConfig == nil, settings?["BASEDIR"].map({ Files.isSame($0, base) }) != true { settings = nil }
        let folders = isLineage ? [path] : machine.names(in: base.joining("certs")).map(base.joining("certs").joining)
        return folders.filter(Files.isFolder).compactMap { folder in
            machine.attempt {
                try lineage(folder, settings: Dehydrated.settings(for: folder.folder, else: settings, on: machine))
            }
        }
    }

    static func lineages(in file: InputFile, on machine: Machine) throws -> [Lineage]? {
        let signs = ["PRIVATE_KEY_RENEW=", "WELLKNOWN=", "DOMAINS_TXT=", "CHALLENGETYPE=", "BASEDIR="]
        guard signs.contains(where: file.mentions) else { return nil }
        let settings = try read(config: file)
        let certs = certificatesFolder(in: settings)
        guard !certs.isDecidedByShell else {
            throw InputError(
                settings.place(of: "CERTDIR") ?? settings.place(of: "BASEDIR") ?? Place(file.name),
                "the certificates' folder is decided when the config runs; give the folder that holds certs/")
        }
        return try Files.paths(in: certs).filter(Files.isFolder).compactMap { folder in
            machine.attempt {
                try lineage(folder, settings: Dehydrated.settings(for: folder.folder, else: settings, on: machine))
            }
        }
    }

    /// The versions in a `certs/NAME` folder, oldest first. With key reuse, a version has no key file of its own.
    static func versions(in folder: String) -> [(chain: String, key: String)] {
        Files.namesIfListable(in: folder).compactMap {
            $0.removingPrefix("fullchain-").flatMap { Int($0.dropLast(".pem".count)) }
        }.sorted()
            .map {
                (folder.joining("fullchain-\($0).pem"), folder.joining("privkey-\($0).pem"))
            }
    }

    static func read(config file: InputFile) throws -> Settings {
        var settings = Settings()
        settings.set("BASEDIR", to: file.name.folder, at: Place(file.name))
        settings.set("CONFIG", to: file.name, at: Place(file.name))
        try settings.readShell(file, open: sourced)
        if let more = configFolder("CONFIG_D", in: &settings) {
            for path in try Files.paths(in: more) where path.hasSuffix(".sh") {
                try settings.readShell(try Files.read(path, mayBeEmpty: true), open: sourced)
            }
        }
        return settings
    }

    /// A folder of further configs. If only the shell can name it, they are noted as unseen.
    private static func configFolder(_ name: String, in settings: inout Settings) -> String? {
        guard let (path, place) = settings.values[name], !path.isEmpty else { return nil }
        if path.isDecidedByShell { settings.noteUnseenCode(at: place) }
        return path
    }

    /// Nil leaves in doubt all that the file could set.
    private static func sourced(_ path: String, mayBeAbsent: Bool) -> InputFile? {
        do { return try Files.readIfPresent(path) ?? (mayBeAbsent ? InputFile(name: path, bytes: []) : nil) } catch {
            return nil
        }
    }

    private static func lineage(_ folder: String, settings shared: Settings?) throws -> Lineage {
        let name = folder.fileName
        var settings = shared ?? Settings()
        let domainConfig = configFolder("DOMAINS_D", in: &settings)?.joining(name) ?? folder.joining("config")
        if Files.exists(domainConfig) {
            try settings.readShell(try Files.read(domainConfig, mayBeEmpty: true), open: sourced)
        }
        var lineage = Lineage(
            client: Dehydrated.name, name: name,
            place: settings.place(of: "PRIVATE_KEY_RENEW") ?? Place(settings["CONFIG"] ?? folder))
        lineage.names = [name]
        lineage.settingsFile = settings["CONFIG"]
        lineage.readKey(at: folder.joining("privkey.pem"))
        lineage.user = settings["DEHYDRATED_USER"].flatMap { $0.isEmpty ? nil : $0 }
        // `dehydrated --revoke` gives a certificate that ending.
        lineage.readRevoked(in: folder, ending: "-revoked")
        // After a veto the links stay behind, so the newest certificate is the last by name and not the linked one.
        let all = versions(in: folder).compactMap { version in
            KeyMaterial.ifUsable(at: version.chain).map {
                Lineage.Version(certificates: $0.leafFirst, key: Lineage.key(at: version.key))
            }
        }
        lineage.certificates = try all.last?.certificates ?? Lineage.certificates(at: folder.joining("fullchain.pem"))
        lineage.earlier = all.dropLast()
        let timeLeft = Double(settings["RENEW_DAYS"].flatMap(UInt16.init) ?? 30) * .day
        lineage.schedule = .timeLeft(timeLeft)
        if case let chain = try Lineage.certificates(at: folder.joining("fullchain.pem")), let linked = chain.first {
            if !all.isEmpty, !all.contains(where: { $0.certificates.first == linked }) {
                lineage.earlier.append(Lineage.Version(certificates: chain, key: lineage.key))
            }
            lineage.leafInUse = linked
            lineage.statedDue = linked.notAfter - timeLeft
        }
        let skipped = lineage.skipped.count
        if let hook = settings["HOOK"] { lineage.readHookScript(at: hook) }
        if lineage.hook != nil, let earlier = try Files.readIfPresent(earlierHookPath(of: lineage))?.text().trimmed,
            !earlier.isEmpty
        {
            lineage.readHookScript(at: earlier)
        }
        if shared != nil, settings.doubt(about: "HOOK") == nil { lineage.concludeHooks(skippedBefore: skipped) }
        lineage.ordering.preferredChain = settings["PREFERRED_CHAIN"].flatMap { $0.isEmpty ? nil : $0 }
        lineage.ordering.place = settings.place(of: "CA")
        lineage.directory = shared == nil ? nil : acmeDirectory(named: settings["CA"] ?? "letsencrypt")
        readKeySettings(settings, isKnown: shared != nil, folder: folder, into: &lineage)
        lineage.fix = "Set PRIVATE_KEY_RENEW=\"no\" in \(shared == nil ? "dehydrated's config" : lineage.place.file)."
        return lineage
    }

    /// Only exactly `yes` makes a new key.
    private static func readKeySettings(
        _ settings: Settings, isKnown: Bool, folder: String, into lineage: inout Lineage
    ) {
        let renew = settings["PRIVATE_KEY_RENEW"]
        if renew == nil, !isKnown {
            lineage.leaveOpen("dehydrated's config was not found; give its path instead of the folder's.")
        } else if let doubt = settings.doubt(about: "PRIVATE_KEY_RENEW") {
            lineage.leaveOpen(doubt)
        } else if renew == "y" || renew == "ye" {
            lineage.leaveOpen("PRIVATE_KEY_RENEW is only the start of \"yes\", so the config may be cut short.")
        } else if renew ?? "yes" != "yes" {
            lineage.keepKey("PRIVATE_KEY_RENEW is off, so dehydrated uses the key that is on disk now.")
        } else if settings["PRIVATE_KEY_ROLLOVER"] == "yes",
            let next = Lineage.key(at: folder.joining("privkey.roll.pem"))
        {
            if let doubt = settings.doubt(about: "PRIVATE_KEY_ROLLOVER") { return lineage.leaveOpen(doubt) }
            lineage.nextKey = .staged(next.key)
            lineage.reason = "dehydrated will use the rollover key \(next.path) (\(next.key.pin))."
        } else {
            lineage.makeNewKey("dehydrated makes a new key at each renewal unless PRIVATE_KEY_RENEW is \"no\".")
        }
    }

    static func hookCall(event: [String], environment: [String: String]) throws(Failure) -> HookCall? {
        guard event.first == "sync_cert" || event.first == "deploy_cert" else { return nil }
        let isVeto = event[0] == "sync_cert"
        guard event.count >= (isVeto ? 4 : 5) else {
            throw .usage("\(event[0]) came without the files that dehydrated names")
        }
        let key = event[isVeto ? 1 : 2]
        let chain = event[isVeto ? 3 : 4]
        // With key reuse, the key file that sync_cert names does not exist.
        var call = HookCall(
            client: name, chain: chain, key: Files.exists(key) ? key : chain.folder.joining("privkey.pem"))
        call.previous =
            isVeto
            ? chain.folder.joining("fullchain.pem") : HookCall.version(before: chain) { versions(in: $0).map(\.chain) }
        call.isVeto = isVeto
        call.lineage = environment["CONFIG"] ?? chain.folder
        call.home = chain.folder.folder.folder
        call.lastingName = chain.folder
        call.keptFolder = chain.folder.joining(KeptFolder.name)
        call.stopsOnFailure = true
        return call
    }
}
