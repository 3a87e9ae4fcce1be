import Documents
import FoundationEssentials
import Model
import PKI
import Servers
import Support
import System

enum AcmeSh: ACMEClient {
    static let name: String = "acme.sh"
    static let scheduledProgram: String? = name

    static func usualPlaces(on machine: Machine) -> [String] {
        machine.homes.map { $0.joining(".acme.sh") }
            + ["LE_WORKING_DIR", "LE_CONFIG_HOME"].compactMap { machine.environment[$0] }
            + machine.runs(of: name).flatMap {
                $0.words.values(of: "--home", "--config-home", "--cert-home")
            }
    }

    static func lineages(in file: InputFile, on machine: Machine) throws -> [Lineage]? {
        if file.name.fileName == "account.conf" { return try lineages(ofAccount: file, on: machine) }
        guard file.mentions("Le_Domain=") else { return nil }
        var conf = Settings()
        try conf.readShell(file)
        guard let name = conf["Le_Domain"], !name.isEmpty else { return nil }
        let folder = file.name.folder
        let keyPath = folder.joining(name + ".key")
        var lineage = Lineage(
            client: AcmeSh.name, name: name, place: conf.place(of: "Le_ForceNewDomainKey") ?? Place(file.name))
        lineage.names = [name] + (conf["Le_Alt"] ?? "").split(separator: ",").map(String.init).filter { $0 != "no" }
        lineage.certificates = try Lineage.certificates(at: folder.joining("fullchain.cer"))
        if lineage.certificates.isEmpty {
            lineage.certificates = try Lineage.certificates(at: folder.joining(name + ".cer"))
        }
        lineage.readKey(at: keyPath)
        lineage.settingsFile = file.name
        if let saved = KeyMaterial.ifUsable(at: folder.joining("backup/fullchain.bak"))?.leafFirst,
            saved.first ?? lineage.leaf != lineage.leaf
        {
            lineage.earlier = [
                Lineage.Version(certificates: saved, key: Lineage.key(at: folder.joining("backup/key.bak")))
            ]
        }
        try requireWhole(conf, in: file, hasCertificate: lineage.leaf != nil)
        lineage.skipped = machine.skippedSchedules
        try readKeySettings(conf, in: file, on: machine, into: &lineage)
        lineage.directory = conf["Le_API"]
        lineage.ordering.place = conf.place(of: "Le_API")
        lineage.ordering.preferredChain = conf["Le_Preferred_Chain"].map(decoded).flatMap { $0.isEmpty ? nil : $0 }
        readSchedule(conf, into: &lineage)
        readHooks(conf, in: file, into: &lineage)
        return [lineage]
    }

    /// acme.sh copies a renewal, and then runs the reload command, the post-hook and the renew hook.
    private static func readHooks(_ conf: Settings, in file: InputFile, into lineage: inout Lineage) {
        let skipped = lineage.skipped.count
        let reload = decoded(conf["Le_ReloadCmd"] ?? "")
        var head = lineage
        head.readHook(
            ShellText.commands(in: reload, file: "").first?.words.map(\.shellWord).joined(separator: " ") ?? "")
        for hook in [reload, decoded(conf["Le_RenewHook"] ?? "")] { lineage.readHook(hook) }
        lineage.concludeHooks(skippedBefore: skipped)
        if lineage.hook != nil, head.hook == nil, let place = conf.place(of: "Le_ReloadCmd"), !reload.isEmpty {
            lineage.noteEarlierDeployment("its reload command", at: place)
        }
        let script = scriptPath(of: lineage).shellWord
        if reload.contains(script), let hook = conf["Le_PostHook"], !decoded(hook).contains(script) {
            let message =
                "acme.sh has lost the guard's pre-hook and post-hook, which mend its files after a failed order."
            lineage.bypasses.append(SourceProblem(.hookIneffective, at: Place(file.name), message, fix: ""))
        }
        lineage.foreignCopy = copySettings.compactMap { conf[$0] }.first {
            $0.hasPrefix("/") && !Files.exists($0) && !Files.isDenied($0)
        }
        if let guarded = lineage.installTo,
            let copy = copySettings.compactMap({ conf[$0] }).first(where: { Files.isSame($0.folder, guarded) })
        {
            lineage.bypasses.append(
                SourceProblem(
                    .hookIneffective, at: Place(file.name),
                    "acme.sh copies each renewal to \(copy) before the hook runs.",
                    fix: "Keep --key-file and --fullchain-file out of the hook's folder."))
        }
    }

    private static func readKeySettings(
        _ conf: Settings, in file: InputFile, on machine: Machine, into lineage: inout Lineage
    ) throws {
        let (name, folder) = (lineage.name, file.name.folder)
        let flag = "--always-force-new-domain-key"
        let forcing = machine.runs(of: AcmeSh.name).first { $0.words.contains(flag) }
        let account = folder.folder.joining("account.conf")
        var shared = Settings()
        if Files.size(account) > 0 { try shared.readShell(try Files.read(account)) }
        let reissuing = machine.runs(of: AcmeSh.name).first { command in
            command.words.values(of: "-d", "--domain").first == name
                && (command.words.contains("--create-domain-key")
                    || command.words.contains("--issue")
                        && command.words.values(of: "-k", "--keylength").contains { $0 != conf["Le_Keylength"] })
        }
        if let place = reissuing?.place
            ?? (conf["Le_ForceNewDomainKey"] == nil && shared["Le_ForceNewDomainKey"] == "1"
                ? shared.place(of: "Le_ForceNewDomainKey") : nil)
        {
            lineage.place = place
            lineage.leaveOpen("\(place) may have acme.sh make a new key.")
        } else if conf["Le_ForceNewDomainKey"] != "1", forcing == nil {
            lineage.keepKey("acme.sh uses the key that is on disk now.")
        } else if let next = Lineage.key(at: folder.joining(name + ".key.next")) {
            lineage.nextKey = .staged(next.key)
            lineage.reason = "acme.sh is set to change the key, and will use \(next.path) (\(next.key.pin))."
        } else {
            lineage.makeNewKey("acme.sh is set to make a new key at each renewal.")
        }
        let removal =
            "Run `sed -i '/^Le_ForceNewDomainKey=/d' \(file.name.shellWord)`\(forcing.map { ", and remove \(flag) from \($0.place)" } ?? "")."
        lineage.fix = lineage.place.file == file.name ? removal : "Remove that from \(lineage.place)."
        // nginx-proxy's acme-companion, known by its paths, writes the setting anew at each run.
        if conf["Le_RealKeyPath"]?.hasPrefix("/etc/nginx/certs/") == true,
            conf["Le_Webroot"] == "/usr/share/nginx/html" || folder.contains("/etc/acme.sh/")
        {
            lineage.fix =
                "Set RENEW_PRIVATE_KEYS=false on the acme-companion container, and make the container anew. It overrides this file."
        }
    }

    /// Those in the folder that the account names for its certificates.
    private static func lineages(ofAccount file: InputFile, on machine: Machine) throws -> [Lineage]? {
        var account = Settings()
        try account.readShell(file)
        guard let (home, place) = account.values["CERT_HOME"], !home.isEmpty else { return nil }
        guard !home.isDecidedByShell else {
            throw InputError(place, "CERT_HOME is decided when the file runs; give that folder as a PATH")
        }
        let confs = try Files.paths(in: machine.reach(home)).flatMap(Files.paths).filter {
            $0.hasSuffix(".conf") && $0.fileName != "account.conf"
        }
        return confs.flatMap { conf in
            machine.attempt { try lineages(in: try Files.read(conf, mayBeEmpty: true), on: machine) }?.map {
                $0.found(at: conf)
            } ?? []
        }
    }

    /// The setting that makes a new key comes late in the file, so a file that is cut short would read as reuse. acme.sh
    /// ends each line, and saves the next renewal's time with every certificate that it has ordered.
    private static func requireWhole(_ conf: Settings, in file: InputFile, hasCertificate: Bool) throws {
        let lastLine = try file.text().lines.last?.trimmed ?? ""
        let endsInName = !lastLine.isEmpty && !lastLine.hasPrefix("#") && !lastLine.contains("=")
        let lacksItsEnd =
            hasCertificate && conf["Le_PreHook"] != nil && conf["Le_PostHook"] != nil && conf["Le_NextRenewTime"] == nil
        guard endsInName || lacksItsEnd else { return }
        throw InputError(file: file.name, "lacks the end that acme.sh writes: it may be truncated")
    }

    /// The interval is fixed in days, whatever the lifetime.
    private static func readSchedule(_ conf: Settings, into lineage: inout Lineage) {
        func number(_ name: String) -> Double? {
            conf[name].flatMap(Int.init).flatMap { abs($0) < 1 << 36 ? Double($0) : nil }
        }
        lineage.statedDue = number("Le_NextRenewTime").map(Date.init(timeIntervalSince1970:))
        let issued = number("Le_CertCreateTime").map(Date.init(timeIntervalSince1970:)) ?? lineage.leaf?.notBefore
        if conf["Le_Webroot"]?.split(separator: ",").contains("dns") == true {
            lineage.schedule = .byHand
        } else if let days = number("Le_RenewalDays") {
            lineage.schedule = days < 0 ? .timeLeft(-days * .day) : .afterIssue((days - 1) * .day)
        } else if let due = lineage.statedDue, let issued, due > issued {
            lineage.schedule = .afterIssue((due.timeIntervalSince(issued) / .day).rounded() * .day)
        } else {
            lineage.schedule = .afterIssue(59 * .day)
        }
    }

    static func decoded(_ hook: String) -> String {
        let body = hook.removingPrefix("__ACME_BASE64__START_")?.replacing("__ACME_BASE64__END_", with: "")
        return body.flatMap(Base64.tolerant).map { String(decoding: $0, as: UTF8.self) } ?? hook
    }

    static func hookCall(event: [String], environment: [String: String]) -> HookCall? {
        guard event.isEmpty, let chain = environment.firstValue(of: "CERT_FULLCHAIN_PATH"),
            let key = environment.firstValue(of: "CERT_KEY_PATH")
        else { return nil }
        var call = HookCall(client: name, chain: chain, key: key)
        call.lineage = key.folder
        call.home = key.folder.folder
        call.keptFolder = key.folder.joining(KeptFolder.name)
        call.stopsOnFailure = true
        return call
    }
}
