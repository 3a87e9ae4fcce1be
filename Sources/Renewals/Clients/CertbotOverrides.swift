import Documents
import Support
import System

/// What beats a lineage's conf: each `cli.ini`, then the flags of the scheduled command. Names are the flags'.
struct CertbotOverrides {
    private(set) var settings: Settings = Settings()
    /// A command that runs without --reuse-key, where no `cli.ini` makes up for that.
    private(set) var commandWithoutReuse: Place?
    /// Such a command that is `certonly` or `run`. Those do not read the lineage's conf.
    private(set) var orderWithoutReuse: Place?
    /// Key reuse in a `cli.ini` beside the lineages. certbot reads that only if it is named with -c, or if a container has
    /// the folder as /etc/letsencrypt.
    private(set) var doubtfulReuse: Place?
    /// A command that takes flags from a shell variable.
    let commandWithUnknownFlags: Place?
    /// Places for a `cli.ini` that lie in a closed folder.
    let skipped: [String]

    private static let switches: [String] = [
        "reuse-key", "no-reuse-key", "new-key", "no-directory-hooks", "staging", "test-cert",
    ]
    private static let options: [String] = [
        "key-type", "rsa-key-size", "elliptic-curve", "installer", "deploy-hook", "renew-hook", "pre-hook", "post-hook",
        "work-dir", "logs-dir", "server", "preferred-chain",
    ]

    init(folder: String, name: String, hosts: [String], on machine: Machine) throws {
        let commands = CertbotOverrides.runs(folder: folder, name: name, hosts: hosts, on: machine).map {
            (words: CertbotOverrides.spelledOut($0.words), place: $0.place)
        }
        commandWithUnknownFlags =
            commands.first { command in
                zip(command.words, command.words.dropFirst()).contains { before, word in
                    word.hasPrefix("$") && !["-hook", "-dir", "-path", ">"].contains(where: before.hasSuffix)
                }
            }?.place
        let home = machine.environment["XDG_CONFIG_HOME"] ?? machine.homes[0].joining(".config")
        // A tree that is mounted from another machine has that machine's own file.
        let isUsual = folder.hasSuffix("/etc/letsencrypt") || Files.isSame(folder, machine.path("/etc/letsencrypt"))
        let iniFiles = isUsual || commands.isEmpty ? [folder.joining("cli.ini")] : []
        let files = [machine.path("/etc/letsencrypt/cli.ini")] + iniFiles + [home.joining("letsencrypt/cli.ini")]
        skipped = files.filter { Files.closedFolder(above: $0) != nil }.distinct
        let shared = files.distinct.filter { Files.size($0) > 0 }
        for path in shared { try read(ini: path) }
        doubtfulReuse = isUsual ? nil : turnsOn("reuse-key").flatMap { iniFiles.contains($0.file) ? $0 : nil }
        let isReusedByAll = turnsOn("reuse-key") != nil
        // An ini that is named with -c counts only for the commands that name it.
        func inis(_ command: ShellCommand) -> [String] {
            command.words.values(of: "-c", "--config").map(machine.reach)
        }
        var reusingInis: [String] = []
        for path in commands.flatMap(inis).distinct where !shared.contains(path) && Files.exists(path) {
            try read(ini: path)
            if turnsOn("reuse-key")?.file == path { reusingInis.append(path) }
        }
        if !isReusedByAll {
            let withoutReuse = commands.filter {
                !$0.words.contains("--reuse-key") && !inis($0).contains(where: reusingInis.contains)
            }
            orderWithoutReuse = withoutReuse.first { !$0.words.contains("renew") }?.place
            let idle = CertbotOverrides.idleFiles(beside: commands.map(\.place), on: machine)
            commandWithoutReuse = withoutReuse.first { !idle.contains($0.place.file) }?.place
        }
        for (words, place) in commands {
            for name in CertbotOverrides.switches where words.contains("--" + name) {
                settings.set(name, to: "true", at: place)
            }
            for name in CertbotOverrides.options {
                if let value = words.values(of: "--" + name).last { settings.set(name, to: value, at: place) }
            }
            for name in ["nginx", "apache"] where words.contains("--" + name) {
                settings.set("installer", to: name, at: place)
            }
        }
    }

    private static func runs(folder: String, name: String, hosts: [String], on machine: Machine) -> [ScheduledRun] {
        machine.runs(of: "certbot").filter { run in
            let named = run.words.values(of: "--config-dir").last ?? machine.path("/etc/letsencrypt")
            let hasVolumes = run.isInContainer && run.lead.contains { $0.contains(":/") }
            return renews(spelledOut(run.words), name: name, hosts: hosts)
                && (hasVolumes ? run.mounts(folder) : Files.isSame(named, folder))
        }
    }

    /// The scheduled commands that renew a lineage, less those of a package that stand back.
    static func activeRuns(folder: String, name: String, hosts: [String], on machine: Machine) -> [ScheduledRun] {
        let all = runs(folder: folder, name: name, hosts: hosts, on: machine)
        let idle = idleFiles(beside: all.map(\.place), on: machine)
        let isPackaged = { (run: ScheduledRun) in ["certbot", "certbot.service"].contains(run.place.file.fileName) }
        let active = all.filter { !idle.contains($0.place.file) }
        return active.filter { !isPackaged($0) } + active.filter(isPackaged)
    }

    /// certbot takes any start of a flag that is not ambiguous, and a name right after -d.
    private static func spelledOut(_ words: [String]) -> [String] {
        words.flatMap { word -> [String] in
            if word.hasPrefix("-d"), word.contains("."), !word.contains("=") {
                return ["-d", String(word.dropFirst(2))]
            }
            let meant = switches.map { "--" + $0 }.filter { $0.hasPrefix(word) }
            return word.count >= "--new".count && meant.count == 1 ? meant : [word]
        }
    }

    private static func renews(_ words: [String], name: String, hosts: [String]) -> Bool {
        let names = words.values(of: "--cert-name")
        guard !words.contains("--dry-run") else { return false }
        if words.contains("renew") { return names.allSatisfy { $0 == name || $0.isDecidedByShell } }
        let domains = words.values(of: "-d", "--domain", "--domains").flatMap {
            $0.split(separator: ",").map { $0.trimmed.lowercased() }
        }
        let isOrder = !domains.isEmpty || words.contains("certonly") || words.contains("run")
        return isOrder
            && (names.isEmpty ? domains : names).contains {
                $0 == name || $0.isDecidedByShell || (names.isEmpty && hosts.contains($0))
            }
    }

    private mutating func read(ini path: String) throws {
        for (name, value) in try IniFile(try Files.read(path, mayBeEmpty: true)).sections.values.flatMap(\.values) {
            settings.set(name.removingPrefix("--") ?? name, to: value.text, at: value.place)
        }
    }

    /// Debian's package schedules certbot twice. Its cron job stands back under systemd, and its unit can be replaced.
    private static func idleFiles(beside places: [Place], on machine: Machine) -> [String] {
        let unit = machine.path("/lib/systemd/system/certbot.service")
        let units = machine.path("/etc/systemd/system")
        guard machine.hasSystemd else { return [unit] }
        let timers = units.joining("timers.target.wants")
        // A folder that is closed does not show that the timer is off.
        let isEnabled = Files.isDenied(timers) || Files.namesIfListable(in: timers).contains("certbot.timer")
        let isReplaced = places.contains { $0.file.hasPrefix(units.joining("certbot.service")) }
        return [machine.path("/etc/cron.d/certbot")] + (isEnabled && !isReplaced ? [] : [unit])
    }

    /// A switch whose value is neither on nor off, which stops certbot.
    var unreadableSwitch: (name: String, place: Place)? {
        let offWords = ["false", "no", "0", "off"]
        for name in CertbotOverrides.switches where turnsOn(name) == nil {
            if let (text, place) = settings.values[name], !offWords.contains(text.lowercased()) { return (name, place) }
        }
        return nil
    }

    /// Where a switch is turned on.
    func turnsOn(_ name: String) -> Place? {
        settings[name].flatMap {
            ["", "true", "yes", "1", "on"].contains($0.lowercased()) ? settings.place(of: name) : nil
        }
    }
}
