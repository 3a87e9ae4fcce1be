import Documents
import FoundationEssentials
import Model
import PKI
import Servers
import Support
import System

extension AcmeSh: ChangeableClient {
    static let hasArchive: Bool = false
    static let authoritySettings: [String] = ["Le_API", "Le_Preferred_Chain", "Le_Certificate_Profile", "Le_LinkCert"]
    /// Its copies of the chain, the key, the leaf and the issuers.
    static let copySettings: [String] = [
        "Le_RealFullChainPath", "Le_RealKeyPath", "Le_RealCertPath", "Le_RealCACertPath",
    ]
    /// In the order in which it runs them.
    private static let hookSettings: [String] = ["Le_PreHook", "Le_ReloadCmd", "Le_PostHook", "Le_RenewHook"]

    static func keptFolder(of lineage: Lineage) -> String { lineage.keyFolder.joining(KeptFolder.name) }

    static func settings(of lineage: Lineage, on machine: Machine) throws -> ClientSettings {
        ClientSettings(path: try lineage.requireSettingsFile(), syntax: .shell)
    }

    static func runs(of lineage: Lineage, on machine: Machine) -> [ScheduledRun] {
        machine.runs(of: name).filter { run in
            let homes = run.words.values(of: "--home", "--config-home", "--cert-home").map(machine.reach)
            let isOurs = homes.contains { Files.isSame($0, lineage.keyFolder.folder) }
            let domains = run.words.values(of: "-d", "--domain")
            return (domains.isEmpty || domains.contains(lineage.name))
                && (isOurs || run.user.flatMap(Account.init(named:)) == Account(ownerOf: lineage.keyFolder))
        }
    }

    /// Its own four files, and then the copies that it makes of them.
    static func livePaths(of lineage: Lineage) -> [String] { files(of: lineage).map(\.path) }

    private static func files(of lineage: Lineage) -> [(path: String, parts: [Int])] {
        let clientFiles = ["fullchain.cer", lineage.name + ".key", lineage.name + ".cer", "ca.cer"].map(
            lineage.keyFolder.joining)
        // `adopt` reads these settings too, and fails without them.
        let conf: Settings?
        do { conf = try read(lineage) } catch { conf = nil }
        let copies = copySettings.map { conf?[$0].flatMap { $0 == "no" ? nil : $0 } ?? "" }
        // With one file for the leaf and the issuers, acme.sh puts both in it.
        let isJoined = copies[2] == copies[3]
        let parts = [[0], [1], [2], [3], [0], [1], isJoined ? [2, 3] : [2], [3]]
        // A copy that is not there has a container's path.
        return zip(clientFiles + copies, parts).filter { clientFiles.contains($0.0) || Files.exists($0.0) }.map {
            ($0, $1)
        }.distinct(
            by: \.path)
    }

    /// A refused renewal has used up `.key.next`, which apps may pin.
    static func companions(of lineage: Lineage) -> [String] {
        [".key.next", ".csr", ".pfx", ".pkcs8"].map { lineage.keyFolder.joining(lineage.name + $0) }
    }

    static func adopt(_ pair: PairBytes, into lineage: Lineage, version: String?, on machine: Machine) throws
        -> [[FileState]]
    {
        var states = files(of: lineage).map { path, parts in
            FileState(overwriting: path, with: parts.flatMap { pair.parts[$0] }, mode: parts == [1] ? 0o600 : 0o644)
        }
        if let password = try read(lineage)["Le_PFXPassword"].map(decoded), !password.isEmpty {
            let path = lineage.keyFolder.joining(lineage.name + ".pfx")
            states.append(FileState(overwriting: path, with: try pair.keystore(password: password), mode: 0o600))
        }
        return [states]
    }

    static func keepKey(of lineage: Lineage, kind: PublicKey.Kind, in edits: inout TextEdits, on machine: Machine)
        throws
    {
        var values: [String: String?] = ["Le_ForceNewDomainKey": nil]
        if lineage.leaf?.key.kind != kind, let length = keyLength(of: kind) { values["Le_Keylength"] = "'\(length)'" }
        try settings(of: lineage, on: machine).set(values, in: &edits)
    }

    private static func keyLength(of kind: PublicKey.Kind) -> String? {
        switch kind {
        case .rsa(let bits): String(bits)
        case .ec(let curve): "ec-" + curve.dropFirst("P-".count)
        case .other: nil
        }
    }

    /// A folder's name tells it the family of the key.
    static func canHold(_ kind: PublicKey.Kind, in lineage: Lineage) -> Bool {
        kind.family == lineage.leaf?.key.kind.family
    }

    static func renewalSettings(for leaf: Certificate, due: Date) -> [String: String] {
        [
            "Le_CertCreateTime": "'\(Int(leaf.notBefore.timeIntervalSince1970))'",
            "Le_NextRenewTime": "'\(Int(due.timeIntervalSince1970))'", "Le_NextRenewTimeStr": "'\(due.iso)'",
        ]
    }

    /// The CA's "renew now" beats the saved day unless acme.sh is told not to ask.
    static func pauseSettings(until end: Date, for leaf: Certificate, isDue: Bool) -> [String: String] {
        ["NO_ARI": "'1'"].merging(isDue ? renewalSettings(for: leaf, due: end) : [:]) { $1 }
    }

    /// The call goes at the head of the commands that acme.sh has, so those stay in its own shell. It never fails,
    /// since acme.sh would skip the post-hook. Before an order it keeps the present pair, and after a failed one it
    /// mends it. acme.sh writes the lines of those two hooks with every order.
    static func addHook(_ script: HookScript, to lineage: Lineage, in edits: inout TextEdits, on machine: Machine)
        throws -> String
    {
        let path = scriptPath(of: lineage)
        try edits.write(path, script.lines(then: [HookScript.endUnlessRenewed, reloadLine(of: lineage)]), mode: 0o700)
        let conf = try read(lineage)
        var values: [String: String?] = [:]
        for (setting, call) in calls(of: lineage) where setting == "Le_ReloadCmd" || conf[setting] != nil {
            let earlier = decoded(conf[setting] ?? "").replacing(call, with: "")
            values[setting] = encoded(call + earlier)
        }
        try settings(of: lineage, on: machine).set(values, in: &edits)
        return path
    }

    static func removeHook(from lineage: Lineage, in edits: inout TextEdits) throws {
        let conf = try read(lineage)
        var values: [String: String?] = [:]
        for (setting, call) in calls(of: lineage) {
            if let command = conf[setting].map(decoded), command.contains(call) {
                values[setting] = encoded(command.replacing(call, with: ""))
            }
        }
        try ClientSettings(path: try lineage.requireSettingsFile(), syntax: .shell).set(values, in: &edits)
    }

    private static func calls(of lineage: Lineage) -> [String: String] {
        let call = "\(scriptPath(of: lineage).shellWord) || :; "
        let files = hookInput(for: lineage).variables.filter {
            ["CERT_FULLCHAIN_PATH", "CERT_KEY_PATH"].contains($0.key)
        }
        return [
            "Le_ReloadCmd": call, "Le_PreHook": HookScript.variables(files, at: .beforeOrder) + call,
            "Le_PostHook": HookScript.variables(files, at: .afterOrder) + call,
        ]
    }

    /// As acme.sh itself saves it, so that a renewal leaves the line as it is.
    private static func encoded(_ command: String) -> String {
        command.isEmpty ? "''" : "'__ACME_BASE64__START_\(Data(command.utf8).base64EncodedString())__ACME_BASE64__END_'"
    }

    static func hookInput(for lineage: Lineage) -> (arguments: [String], variables: [String: String]) {
        let names = ["CERT_FULLCHAIN_PATH", "CERT_KEY_PATH", "CERT_PATH", "CA_CERT_PATH"]
        return ([], Dictionary(zip(names + ["Le_Domain"], livePaths(of: lineage).prefix(4) + [lineage.name])) { $1 })
    }

    /// acme.sh's installer makes it a bash script wherever there is bash.
    static func deployment(of lineage: Lineage, on machine: Machine) throws -> [ClientCommand] {
        let conf = try read(lineage)
        let bash = Files.program("bash", environment: machine.environment)
        let hooks = hookSettings.compactMap { setting -> ClientCommand? in
            let own = setting == "Le_ReloadCmd" ? nil : calls(of: lineage)[setting]
            guard let saved = conf[setting].map(decoded), case let command = own.flatMap(saved.removingPrefix) ?? saved,
                !["", "no"].contains(command)
            else { return nil }
            return ClientCommand(
                "acme.sh's \(setting)", [bash.hasPrefix("/") ? bash : "/bin/sh", "-c", command],
                variables: hookInput(for: lineage).variables, in: lineage.keyFolder
            ).at(setting == "Le_PreHook" ? .pre : setting == "Le_PostHook" ? .post : .deploy)
        }
        guard let deployers = conf["Le_DeployHook"], !deployers.isEmpty else { return hooks }
        let words =
            try invocation(for: lineage, on: machine) + ["--config-home", try home(of: lineage, on: machine)]
            + ["--cert-home", lineage.keyFolder.folder, "--deploy"]
            + deployers.split(separator: ",").flatMap { ["--deploy-hook", String($0)] }
        return hooks + [ClientCommand("acme.sh's deploy hook \(deployers)", words)]
    }

    static func copy(_ lineage: Lineage, holding pair: PairBytes, to work: String, on machine: Machine) throws -> String
    {
        let conf = try lineage.requireSettingsFile()
        let copy = work.joining(conf.folder.fileName)
        try Files.makeFolder(copy)
        let dropped = copySettings + ["Le_ReloadCmd", "Le_RenewHook", "Le_DeployHook", "Le_ForceNewDomainKey"]
        var values = Dictionary(uniqueKeysWithValues: dropped.map { ($0, String?.none) })
        let kind = try pair.publicKey().kind
        if kind != lineage.leaf?.key.kind, let length = keyLength(of: kind) { values["Le_Keylength"] = "'\(length)'" }
        var lines = try Files.read(conf).text().lines
        ClientSettings(path: conf, syntax: .shell).set(values, in: &lines)
        try Files.write(Array(lines.asText.utf8), to: copy.joining(conf.fileName), mode: 0o600)
        for (path, bytes) in zip(livePaths(of: lineage), pair.parts) {
            try Files.write(bytes, to: copy.joining(path.fileName), mode: 0o600)
        }
        return copy
    }

    /// It renews the copy under a copy of the account's settings.
    static func order(_ pair: PairBytes, like lineage: Lineage, in work: String, on machine: Machine) throws -> Order {
        let home = try home(of: lineage, on: machine)
        try Files.link(work.joining("ca"), to: home.joining("ca"))
        if Files.exists(home.joining("account.conf")) {
            let lines = try Files.read(home.joining("account.conf"), mayBeEmpty: true).text().lines.filter { line in
                !["CERT_HOME=", "AUTO_UPGRADE=", "Le_ForceNewDomainKey="].contains(where: line.hasPrefix)
            }
            try Files.write(Array(lines.asText.utf8), to: work.joining("account.conf"), mode: 0o600)
        }
        let flags = try runs(of: lineage, on: machine).first { $0.words.contains("--cron") }?.arguments(
            without: ["--home", "--config-home", "--cert-home"],
            orSwitches: ["--cron", "--always-force-new-domain-key"])
        let words =
            try invocation(for: lineage, on: machine) + (flags?.dropFirst() ?? [])
            + ["--renew", "--force", "--config-home", work, "--cert-home", work]
        return Order(
            command: ClientCommand(name, words, variables: [HookScript.replayVariable: "1"]),
            chain: work.joining(lineage.keyFolder.fileName).joining("fullchain.cer"))
    }

    /// The program, with the flags that name its own files and the lineage.
    private static func invocation(for lineage: Lineage, on machine: Machine) throws -> [String] {
        let run = runs(of: lineage, on: machine).first
        let installed = ([lineage.keyFolder.folder] + usualPlaces(on: machine)).map { $0.joining(name) }
        let program = run == nil ? installed.first(where: Files.isExecutable) : nil
        let executable = program ?? self.program(of: run, on: machine)
        let home = run?.words.values(of: "--home").last.flatMap { run?.expanded($0) } ?? program?.folder
        return [executable, "-d", lineage.name] + (home.map { ["--home", $0] } ?? [])
            + (lineage.keyFolder.hasSuffix("_ecc") ? ["--ecc"] : [])
    }

    /// The folder of its account.
    private static func home(of lineage: Lineage, on machine: Machine) throws -> String {
        let homes = [lineage.keyFolder.folder] + usualPlaces(on: machine)
        guard let home = homes.first(where: { Files.isFolder($0.joining("ca")) }) else {
            throw InputError(lineage.place, "acme.sh's account was not found; set LE_CONFIG_HOME")
        }
        return Files.absolute(home)
    }

    private static func read(_ lineage: Lineage) throws -> Settings {
        var conf = Settings()
        try conf.readShell(try Files.read(try lineage.requireSettingsFile()))
        return conf
    }
}
