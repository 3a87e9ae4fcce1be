import Documents
import Model
import Support
import System

/// What certbot will do with one lineage's settings.
struct CertbotRules {
    var lineage: Lineage
    let conf: IniFile
    let overrides: CertbotOverrides
    /// What alone keeps the key from being reused, if that is no switch.
    var obstacle: String?

    private var parameters: Settings { conf["renewalparams"] }
    /// The version that last wrote the conf, which is the best guess at the one that runs next.
    private func isOlder(than version: String) -> Bool { Support.isOlder(conf[""]["version"] ?? "0", than: version) }

    private func setting(_ flag: String) -> (text: String, place: Place)? {
        overrides.settings.values[flag] ?? parameters.values[flag.replacing("-", with: "_")]
    }

    mutating func readKeySettings() {
        readFailures()
        lineage.freshKind = askedKind
        lineage.authorityOverride =
            ["server", "preferred-chain"].lazy.compactMap { [self] flag in
                setting(flag).flatMap { $0.text == parameters[flag.replacing("-", with: "_")] ? nil : $0.place }
            }.first
        readOrdering()
        let isSaved = parameters["reuse_key"]?.lowercased() == "true"
        if let place = overrides.turnsOn("new-key") ?? overrides.turnsOn("no-reuse-key") {
            lineage.place = place
            lineage.makeNewKey("\(place) asks for a new key each time, whatever the lineage's conf says.")
        } else if let place = overrides.orderWithoutReuse, overrides.commandWithUnknownFlags != place {
            lineage.place = place
            lineage.makeNewKey(
                "The command at \(place) is not `renew`, so it ignores the lineage's conf and makes a new key.")
        } else if !isSaved, let place = overrides.doubtfulReuse {
            lineage.place = place
            lineage.leaveOpen("\(place) turns key reuse on, but certbot reads that file only if it is named with -c.")
        } else if isSaved, overrides.turnsOn("reuse-key") == nil, let place = overrides.settings.place(of: "reuse-key")
        {
            lineage.place = place
            lineage.leaveOpen(
                "The conf turns key reuse on and \(place) turns it off. certbot 2 keeps the key; certbot 5 does not.")
        } else if !isSaved, overrides.turnsOn("reuse-key") == nil {
            let slip = parameters.place(of: "reuse-key").map { " The name reuse-key at \($0) is ignored there." }
            lineage.makeNewKey("certbot makes a new key at each renewal, since reuse_key is not set.\(slip ?? "")")
        } else if !isSaved, let place = overrides.commandWithoutReuse {
            lineage.place = place
            lineage.leaveOpen("Another scheduled command reuses the key, but the one at \(place) may renew first.")
        } else if let place = overrides.commandWithUnknownFlags {
            lineage.place = place
            lineage.leaveOpen("The command at \(place) takes flags from a variable, and they may ask for a new key.")
        } else if parameters["allow_subset_of_names"]?.lowercased() == "true", isOlder(than: "3.2") {
            obstacle = "Delete allow_subset_of_names from \(lineage.origin), or upgrade certbot to 3.2."
            lineage.leaveOpen("With allow_subset_of_names, certbot before 3.2 may make a new key when one name fails.")
        } else {
            lineage.keepKey("Key reuse is on, so certbot uses the key that is in live/ now.")
            checkKeyType()
        }
    }

    private mutating func readOrdering() {
        let staging = (overrides.turnsOn("staging") ?? overrides.turnsOn("test-cert")).map {
            (text: acmeDirectory(named: "letsencrypt-staging") ?? "", place: $0)
        }
        let server = staging ?? setting("server")
        lineage.ordering.otherDirectory = server?.text == parameters["server"] ? nil : server?.text
        lineage.ordering.preferredChain = setting("preferred-chain").flatMap { $0.text == "None" ? nil : $0.text }
        lineage.ordering.place = server?.place
    }

    private var askedKind: PublicKey.Kind? {
        switch setting("key-type")?.text.lowercased() {
        case "ecdsa":
            (setting("elliptic-curve")?.text.lowercased() ?? "secp256r1").wholeMatch(of: compiledOnce(/secp(\d+)r1/))
                .map {
                    .ec(curve: "P-\($0.1)")
                }
        case "rsa": Int(setting("rsa-key-size")?.text ?? "2048").map { .rsa(bits: $0) }
        default: nil
        }
    }

    private mutating func readFailures() {
        let write = "Write `reuse_key = True` directly under [renewalparams]."
        if let value = parameters.values["reuse_key"], !["true", "false"].contains(value.text.lowercased()) {
            lineage.fail(at: value.place, "reuse_key must be True or False, and it is \(value.text.quoted)", fix: write)
        }
        if let place = conf["webroot_map"].place(of: "reuse_key") {
            lineage.fail(
                at: place, "reuse_key stands under [[webroot_map]], where it is read as a domain",
                fix: "Delete that line. " + write)
        }
        if let (name, place) = overrides.unreadableSwitch {
            lineage.fail(at: place, "\(name) must be true or false", fix: "Correct that line.")
        }
        if let place = overrides.settings.place(of: "reuse_key") {
            lineage.fail(
                at: place, "reuse_key is no option of cli.ini, and stops certbot altogether",
                fix: "Write `reuse-key = true` there.")
        }
    }

    /// A reused key must be of the type and size that the settings ask for. A conf that names none means RSA, 2048 bits and
    /// secp256r1.
    private mutating func checkKeyType() {
        guard let kind = (lineage.key?.key ?? lineage.leaf?.key)?.kind else { return }
        let actual = CertbotRules.flags(for: kind)
        var asked = ["key-type": setting("key-type") ?? ("rsa", lineage.place)]
        for (flag, _) in actual.dropFirst() {
            asked[flag] = setting(flag) ?? (flag == "rsa-key-size" ? "2048" : "secp256r1", lineage.place)
        }
        for (flag, value) in actual {
            guard let wanted = asked[flag], wanted.text.lowercased() != value else { continue }
            lineage.fail(
                at: wanted.place, "key reuse is on, but \(flag) is \(wanted.text) and the key is \(kind)",
                fix:
                    "Set \(wanted.place.file == lineage.place.file ? flag.replacing("-", with: "_") : flag) = \(value) in \(wanted.place.file). Do not pass --new-key."
            )
        }
    }

    static func flags(for kind: PublicKey.Kind) -> [(name: String, value: String)] {
        switch kind {
        case .rsa(let bits): [("key-type", "rsa"), ("rsa-key-size", String(bits))]
        case .ec(let curve): [("key-type", "ecdsa"), ("elliptic-curve", "secp\(curve.dropFirst(2))r1")]
        case .other: []
        }
    }

    mutating func readSchedule() {
        lineage.schedule = isOlder(than: "4") ? .timeLeft(30 * .day) : .lastThird
        if let match = conf[""]["renew_before_expiry"]?.lowercased().wholeMatch(
            of: compiledOnce(/(\d{1,4})\s*([a-z]*?)s?/))
        {
            let units: [Substring: Double] = [
                "": .day, "day": .day, "hour": .hour, "week": 7 * .day, "month": 30 * .day, "year": 365 * .day,
            ]
            if let count = Double(match.1), let unit = units[match.2] { lineage.schedule = .timeLeft(count * unit) }
        }
        let needsPerson = parameters["authenticator"] == "manual" && parameters["manual_auth_hook"] == nil
        if needsPerson || parameters["autorenew"]?.lowercased() == "false" { lineage.schedule = .byHand }
    }

    /// The programs in a folder of hooks, in the order in which certbot runs them. `kind` is `pre`, `deploy` or `post`.
    func hookFiles(_ kind: String, folder: String) -> [String] {
        guard overrides.turnsOn("no-directory-hooks") == nil else { return [] }
        let hooks = folder.joining("renewal-hooks/" + kind)
        return Files.namesIfListable(in: hooks).filter { !$0.hasSuffix("~") }.map(hooks.joining).filter(Files.isProgram)
    }

    /// The shell command that it runs after those programs.
    func hook(_ kind: String) -> String? {
        let names = kind == "deploy" ? ["deploy-hook", "renew-hook"] : [kind + "-hook"]
        let found = names.compactMap { overrides.settings[$0] } + names.compactMap { setting($0)?.text }
        return found.first.flatMap { ["", "None"].contains($0) ? nil : $0 }
    }

    var installer: String? {
        setting("installer").flatMap { ["none", "null", ""].contains($0.text.lowercased()) ? nil : $0.text }
    }

    var folderFlags: [String] {
        ["work-dir", "logs-dir"].flatMap { flag in setting(flag).map { ["--" + flag, $0.text] } ?? [] }
    }

    mutating func readHooks(folder: String) {
        let hooks = folder.joining("renewal-hooks/deploy")
        let skipped = lineage.skipped.count
        if Files.isDenied(hooks) { lineage.skipped.append(hooks) }
        let files = hookFiles("deploy", folder: folder)
        for path in files { lineage.readHookScript(at: path) }
        lineage.readHook(hook("deploy") ?? "")
        lineage.concludeHooks(skippedBefore: skipped)
        lineage.hooksTurnedOff = overrides.turnsOn("no-directory-hooks")
        if let first = files.first, let lineageHook = lineage.hook, lineageHook != first.shellWord {
            lineage.noteEarlierDeployment(first, at: Place(first))
        }
    }

    /// The flag is saved only by a renewal that really happens, so the fix writes the setting itself.
    mutating func writeFixes() {
        let command =
            "sed -i -e '/^reuse.key/d' -e '/^\\[renewalparams\\]/a reuse_key = True' \(lineage.origin.shellWord)"
        let obstacles =
            ["new-key", "no-reuse-key"].filter { overrides.turnsOn($0) != nil }
            + (overrides.turnsOn("reuse-key") == nil ? ["reuse-key"] : [])
        let first = obstacles.compactMap { name in
            overrides.settings.place(of: name).map { "Remove \(name) from \($0). " }
        }.joined()
        let order = overrides.orderWithoutReuse.map { "Add --reuse-key to the command at \($0)." }
        lineage.fix =
            order ?? obstacle
            ?? "\(first)Run `\(command)`. That does what --reuse-key would, and needs no CA and no reload."
    }
}

extension CertbotRules {
    /// Those of a lineage that has been read.
    init(_ lineage: Lineage, folder: String, on machine: Machine) throws {
        self.init(
            lineage: lineage, conf: try IniFile(try Files.read(try lineage.requireSettingsFile())),
            overrides: try CertbotOverrides(folder: folder, name: lineage.name, hosts: lineage.hostNames, on: machine))
    }
}
