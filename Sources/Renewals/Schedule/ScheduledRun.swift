import Documents
import Support
import System

/// One scheduled command of an ACME client, with what its crontab, unit or script sets for it.
struct ScheduledRun {
    private static let containerEngines: [String] = ["docker", "docker-compose", "podman", "podman-compose", "nerdctl"]

    /// From the program's word on.
    let words: [String]
    let place: Place
    private(set) var variables: [String: String] = [:]
    /// The variables whose values only the shell can tell.
    private(set) var undecided: Set<String> = []
    /// Nil if the file does not tell.
    private(set) var user: String?
    private(set) var folder: String?
    private(set) var isInContainer: Bool = false
    /// The words that stand before the program's.
    private(set) var lead: [String] = []
    /// A unit's commands for after this one.
    private var unitSequels: [(line: String, isRoots: Bool)] = []
    /// The user whose shell has the line, if `sudo` makes the command another's.
    private var shellUser: String?

    /// Nil unless `command` runs `program`.
    init?(_ command: ShellCommand, of program: String, in files: CommandFiles, on machine: Machine) {
        let all = command.words
        let fields = ScheduledRun.cronFields(of: command).count
        let start = all.indices.dropFirst(fields).first { index in
            let (word, before) = (all[index], index > fields ? all[index - 1] : "")
            guard !word.contains(" "), !["-u", "--user", "su", "-"].contains(before) else { return false }
            let name = word.lastPart
            // `letsencrypt` is certbot's old name, and also that of a folder and of a CA.
            let isOldName =
                word.hasSuffix("bin/letsencrypt") || (word == "letsencrypt" && !before.hasPrefix("-"))
            let isImage = all[..<index].contains("run") && name.hasPrefix(program + ":") && !word.hasPrefix("/")
            return name == program || isImage || program == "certbot" && (isOldName || name == "certbot.renew")
        }
        guard let start, !["test", "["].contains(where: all[..<start].contains) else { return nil }
        // The snap's timer runs an app that is `certbot renew`.
        let isSnap = all[start].hasSuffix("certbot.renew")
        let first =
            isSnap ? ["certbot", "renew"] : [all[start].replacing(compiledOnce(/^ExecStart=[-+!@:]*/), with: "")]
        words = first + all[(start + 1)...]
        place = command.place
        lead = Array(all[fields..<start])
        guard words.count > 1 else { return nil }
        // A script has what the line that runs it has.
        for line in [files.callers[place.file], command].compactMap(\.self) { read(line, in: files, on: machine) }
        for word in lead { assign(word) }
        isInContainer = isInContainer || lead.contains { ScheduledRun.containerEngines.contains($0.lastPart) }
    }

    /// The time and the user with which a crontab's line starts.
    private static func cronFields(of command: ShellCommand) -> [String] {
        let words = command.words
        let isTime = words.count > 5 && words.prefix(2).allSatisfy { $0.allSatisfy("0123456789*/,-~".contains) }
        let time = words[0].hasPrefix("@") ? 1 : isTime ? 5 : 0
        let file = command.place.file
        guard time > 0, words.count > time + 1, !file.contains("/spool/") else { return Array(words.prefix(time)) }
        let isSystems = file.hasSuffix("/etc/crontab") || file.folder.fileName == "cron.d"
        let hasUser = isSystems || (!words[time + 1].hasPrefix("-") && Account(named: words[time]) != nil)
        return Array(words.prefix(time + (hasUser && !words[time].contains("/") ? 1 : 0)))
    }

    private mutating func read(_ command: ShellCommand, in files: CommandFiles, on machine: Machine) {
        let file = command.place.file
        let line = files.commands(at: command.place)
        let fields = line.first.map(ScheduledRun.cronFields) ?? []
        if file.contains("/spool/") { user = file.fileName }
        if file.folder.fileName.hasPrefix("cron.") || files.isUnit(file) { user = "root" }
        if [2, 6].contains(fields.count) { user = fields.last }
        for other in files.context(of: command) {
            let commandWords = Array(other.words.dropFirst(ScheduledRun.cronFields(of: other).count))
            if files.isUnit(file) {
                readUnitSetting(commandWords, on: machine)
            } else if fields.isEmpty || other.place == command.place || files.commands(at: other.place).count == 1 {
                // A crontab's other jobs set nothing for this one.
                readShellCommand(other.place == command.place ? commandWords : other.words, on: machine)
            }
        }
        for words in line.map(\.words) {
            if let at = words.firstIndex(where: { ["sudo", "runuser", "su"].contains($0.lastPart) }) {
                let rest = Array(words[(at + 1)...])
                if command.place == place, words[at].lastPart == "sudo",
                    words.suffix(self.words.count) == self.words[...]
                {
                    shellUser = user
                }
                let named = rest.values(of: "-u", "--user").first
                user =
                    named ?? (words[at].lastPart == "sudo" ? "root" : rest.first { Account(named: $0) != nil }) ?? user
            }
        }
    }

    private mutating func readUnitSetting(_ words: [String], on machine: Machine) {
        guard let (name, value) = words.first?.shellAssignment else { return }
        switch name {
        case "Environment":
            for (name, value) in ([value] + words.dropFirst()).compactMap(\.shellAssignment) { variables[name] = value }
        case "EnvironmentFile":
            let path = machine.reach(value.removingPrefix("-") ?? value)
            let file = machine.readIfAllowed(path) { try EnvironmentFile($0) }
            variables.merge(file?.variables ?? [:]) { $1 }
        case "User": user = value
        case "WorkingDirectory": folder = value == "~" ? nil : value.removingPrefix("-") ?? value
        case "RootDirectory", "RootImage": isInContainer = true
        case "ExecStartPost":
            let program = value.replacing(compiledOnce(/^[-+!@:]*/), with: "")
            let isRoots = value.dropLast(program.count).contains { "+!".contains($0) }
            unitSequels.append((([program] + words.dropFirst()).map(\.shellWord).joined(separator: " "), isRoots))
        default: break
        }
    }

    private mutating func readShellCommand(_ words: [String], on machine: Machine) {
        if words.onlyAssigns {
            for word in words { assign(word) }
        } else if words.count == 2, words[0] == "cd" {
            folder = expanded(words[1])
        } else if words.count == 2, [".", "source"].contains(words[0]),
            let file = expanded(words[1]).flatMap({ machine.readIfAllowed(machine.reach($0)) })
        {
            for (words, _) in ShellText.commands(in: file.decoded, file: file.name) where words.onlyAssigns {
                for word in words { assign(word) }
            }
        }
    }

    private mutating func assign(_ word: String) {
        guard let (name, written) = word.shellAssignment, !name.hasPrefix("ExecStart") else { return }
        variables[name] = expanded(written)
        if variables[name] == nil { undecided.insert(name) } else { undecided.remove(name) }
    }

    /// Whether it runs in a container that has `folder`, or one above it, as a volume.
    func mounts(_ folder: String) -> Bool {
        isInContainer
            && lead.flatMap {
                $0.split { ":,=".contains($0) }.prefix($0.contains(",") ? .max : $0.contains("=") ? 2 : 1)
            }.contains {
                $0.hasPrefix("/") && (folder + "/").hasPrefix(String($0).joining(""))
            }
    }

    /// A script may do more after it than its own line shows.
    var isInScript: Bool { Files.starts(place.file, with: "#!") }

    /// With the variables filled in. Nil if it has one that is not known, or a command.
    func expanded(_ word: String) -> String? {
        guard word.isDecidedByShell else { return word }
        let pattern = compiledOnce(/\$\{(\w+)\}|\$(\w+)/)
        func value(_ match: Regex<(Substring, Substring?, Substring?)>.Match) -> String? {
            let name = String(match.1 ?? match.2 ?? "")
            return variables[name] ?? (name == "HOME" ? user.flatMap(Account.init(named:))?.home : nil)
        }
        guard !word.replacing(pattern, with: "").isDecidedByShell,
            word.matches(of: pattern).allSatisfy({ value($0) != nil })
        else { return nil }
        return word.replacing(pattern) { value($0) ?? "" }
    }

    /// Its words as the program gets them, less the redirections and the flags in `dropped`, each with its value.
    func arguments(without dropped: [String], orSwitches switches: [String] = []) throws(InputError) -> [String] {
        let written = Array(words.prefix { !$0.contains(compiledOnce(/^\d?&?>/)) })
        var kept: [String] = []
        for (index, word) in written.enumerated() where !switches.contains(word) {
            guard
                !dropped.contains(where: {
                    word == $0 || word.hasPrefix($0 + "=") || index > 0 && written[index - 1] == $0
                })
            else { continue }
            guard let text = expanded(word) else {
                throw InputError(place, "this command takes \(word.quoted) from the shell, so it cannot be repeated")
            }
            let isList =
                word.wholeMatch(of: compiledOnce(/\$\{?\w+\}?/)) != nil && (text.hasPrefix("-") || text.isEmpty)
            kept += isList ? text.split(separator: " ").map(String.init) : [text]
        }
        return kept
    }

    /// The shell commands that its line or its unit runs after it, such as a reload, each with its user.
    func sequels() throws(InputError) -> [(line: String, user: String?)] {
        let unitSequels = unitSequels.map { (line: $0.line, user: $0.isRoots ? "root" : user) }
        guard case let text = try Files.read(place.file).text(),
            case let rest = text.lines.dropFirst((place.line ?? 1) - 1).joined(separator: "\n"),
            let range = ShellText.range(of: words, in: rest),
            let sequel = ShellText.sequel(after: range.upperBound, in: rest)
        else { return unitSequels }
        let runsClient = ShellText.commands(in: sequel, file: "").contains { $0.words.contains(words[0]) }
        return (runsClient ? [] : [(sequel.replacing("\\%", with: "%"), shellUser ?? user)]) + unitSequels
    }
}

extension String {
    /// The name of the program in a path or in a unit's `ExecStart=`.
    fileprivate var lastPart: String { String(split { "/=".contains($0) }.last ?? "") }
}

extension [String] {
    fileprivate var onlyAssigns: Bool { allSatisfy { $0.shellAssignment != nil || $0 == "export" } }
}
