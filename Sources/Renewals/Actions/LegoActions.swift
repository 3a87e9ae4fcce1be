import Documents
import FoundationEssentials
import Model
import PKI
import Servers
import Support
import System

/// Its settings are the flags of its scheduled command. It has none that makes it wait, so a wrapper does that.
extension Lego: ChangeableClient {
    static let hasArchive: Bool = false
    private static let hookFlags: [String] = ["--renew-hook", "--deploy-hook"]

    static func keptFolder(of lineage: Lineage) -> String {
        lineage.keyFolder.folder.joining(KeptFolder.name).joining(stem(of: lineage).fileName)
    }

    static func settings(of lineage: Lineage, on machine: Machine) -> ClientSettings {
        ClientSettings(path: keptFolder(of: lineage).joining("pause"), syntax: .shell)
    }

    /// Beside lego 4's `renew`, its `run` is no renewal.
    static func runs(of lineage: Lineage, on machine: Machine) -> [ScheduledRun] {
        let all = runs(renewing: lineage.name, in: lineage.keyFolder.folder, on: machine).distinct {
            [Files.resolved($0.place.file) ?? "", $0.place.line.map(String.init) ?? ""] + $0.words
        }
        return all.contains(where: \.isVersion4) ? all.filter(\.isVersion4) : all
    }

    static func livePaths(of lineage: Lineage) -> [String] {
        [".crt", ".key", ".issuer.crt", ".pem", ".pfx"].map { stem(of: lineage) + $0 }
    }

    static func companions(of lineage: Lineage) -> [String] { [".json", ".pfx"].map { stem(of: lineage) + $0 } }

    static func adopt(_ pair: PairBytes, into lineage: Lineage, version: String?, on machine: Machine) throws
        -> [[FileState]]
    {
        let paths = livePaths(of: lineage)
        let isBundle = KeyMaterial.ifUsable(at: paths[0])?.certificates.count != 1 || !Files.exists(paths[2])
        let chain = isBundle ? pair.chain : pair.leafPEM
        var contents = [chain, pair.key, pair.issuersPEM, chain + pair.key]
        if Files.exists(paths[4]) {
            let run = runs(of: lineage, on: machine).first
            let given = run?.words.values(of: "--pfx.pass", "--pfx.password").last.flatMap { run?.expanded($0) }
            contents.append(try pair.keystore(password: given ?? run?.variables["LEGO_PFX_PASSWORD"] ?? "changeit"))
        }
        let files = zip(paths, contents).enumerated().filter { $0 < 2 || Files.exists($1.0) }
        return [files.map { FileState(overwriting: $1.0, with: $1.1, mode: 0o600) }]
    }

    static func keepKey(of lineage: Lineage, kind: PublicKey.Kind, in edits: inout TextEdits, on machine: Machine)
        throws
    {
        if lineage.keepsKey { return }
        for run in try requireRuns(of: lineage, on: machine) where !reusesKey(run) {
            try change(run, in: &edits) { $0 = run.adding("--reuse-key", to: $0) }
        }
    }

    static func pauseSettings(until end: Date, for leaf: Certificate, isDue: Bool) -> [String: String] {
        ["pause_end": String(Int(end.timeIntervalSince1970))]
    }

    /// lego takes one hook, cuts it at spaces and runs it with no shell. The script runs the earlier one in that way.
    static func addHook(_ script: HookScript, to lineage: Lineage, in edits: inout TextEdits, on machine: Machine)
        throws -> String
    {
        let (path, wrapper) = (scriptPath(of: lineage), keptFolder(of: lineage).joining("before-order"))
        guard path == path.shellWord else {
            throw InputError(file: path, "has a space or another sign that lego would misread in a hook's path")
        }
        let all = try requireRuns(of: lineage, on: machine)
        let earlier = try all.map { try earlierHook(of: $0, script: path) }.distinct
        guard earlier.count == 1 else {
            throw InputError(
                all[1].place, "this command has another hook than that at \(all[0].place); make them the same")
        }
        try edits.write(
            path, script.lines(then: [HookScript.endUnlessRenewed, reloadLine(of: lineage)] + earlier[0]), mode: 0o700)
        try edits.write(wrapper, wrapperLines(for: lineage, on: machine), mode: 0o700)
        for run in all {
            let flag = "\(hookFlags[run.isVersion4 ? 0 : 1]) \(path)"
            try change(run, in: &edits) { text in
                let hook = compiledOnce(/--(?:renew|deploy)-hook[= ]+(?:"[^"]*"|'[^']*'|[^\s"']+)/)
                text = text.contains(hook) ? text.replacing(hook, with: flag) : run.adding(flag, to: text)
                if !run.isWrapped(by: wrapper) { text = wrapper + " " + text }
            }
        }
        return path
    }

    /// The last line of the script. If the guard is there already, that is the one which it has.
    private static func earlierHook(of run: ScheduledRun, script: String) throws -> [String] {
        guard let written = run.words.values(of: "--renew-hook", "--deploy-hook").last else {
            let variable = "[ -z \"$LEGO_DEPLOY_HOOK\" ] || { set -f; exec $LEGO_DEPLOY_HOOK; }"
            return run.isVersion4 ? [] : [unlessRehearsed(variable)]
        }
        guard written != script else {
            let lines = Files.exists(script) ? try Files.read(script).text().lines : []
            return lines.filter { $0.hasPrefix(unlessRehearsed("")) && $0.contains("exec ") }
        }
        guard let hook = run.expanded(written) else {
            throw InputError(run.place, "this command's hook is decided by the shell; put it in a script")
        }
        let words = hook.split(whereSeparator: \.isWhitespace).map(\.shellWord)
        return words.isEmpty ? [] : [unlessRehearsed("exec " + words.joined(separator: " "))]
    }

    /// A pause that is longer than any hold asks for is the work of a wrong clock.
    private static func wrapperLines(for lineage: Lineage, on machine: Machine) -> [String] {
        let pause = settings(of: lineage, on: machine).path
        let files = hookInput(for: lineage).variables.filter {
            ["LEGO_CERT_PATH", "LEGO_CERT_KEY_PATH"].contains($0.key)
        }
        return HookScript.heading + [
            "# It skips lego for two days at most after a refused renewal, and keeps the pair that lego will overwrite.",
            "pause_end=$(sed -n 's/^pause_end=//p' \(pause) 2>/dev/null)",
            "left=$((${pause_end:-0} - $(date +%s)))",
            "[ \"$left\" -le 0 ] || [ \"$left\" -gt \(Int(Hold.retryPeriod)) ] || exit 0",
            HookScript.variables(files, at: .beforeOrder) + scriptPath(of: lineage),
            "exec \"$@\"",
        ]
    }

    static func hookInput(for lineage: Lineage) -> (arguments: [String], variables: [String: String]) {
        let names = ["CERT_PATH", "CERT_KEY_PATH", "ISSUER_CERT_PATH", "CERT_PEM_PATH", "CERT_PFX_PATH"]
        let paths = zip(names, livePaths(of: lineage)).flatMap { [("LEGO_" + $0, $1), ("LEGO_HOOK_" + $0, $1)] }
        let others = [
            ("LEGO_CERT_DOMAIN", lineage.name), ("LEGO_HOOK_CERT_NAME", lineage.name),
            ("LEGO_HOOK_CERT_DOMAINS", lineage.hostNames.joined(separator: ",")),
        ]
        return ([], Dictionary(uniqueKeysWithValues: paths + others))
    }

    static func deployment(of lineage: Lineage, on machine: Machine) throws -> [ClientCommand] {
        guard let run = runs(of: lineage, on: machine).first else { return [] }
        return try ["pre", "deploy", "post"].compactMap { kind in
            guard let written = run.hook(kind), !written.isEmpty else { return nil }
            guard let hook = run.expanded(written) else {
                throw InputError(run.place, "this command's hook is decided by the shell")
            }
            let words = hook.split(whereSeparator: \.isWhitespace).map(String.init)
            return ClientCommand("lego's \(kind) hook", words, variables: hookInput(for: lineage).variables).at(
                ClientCommand.Stage(kind))
        }
    }

    static func copy(_ lineage: Lineage, holding pair: PairBytes, to work: String, on machine: Machine) throws -> String
    {
        let copy = work.joining("certificates/" + stem(of: lineage).fileName)
        try Files.makeFolder(copy.folder)
        try Files.write(pair.chain, to: copy + ".crt")
        try Files.write(pair.key, to: copy + ".key", mode: 0o600)
        if Files.exists(stem(of: lineage) + ".json") {
            try Files.write(try Files.read(stem(of: lineage) + ".json").bytes, to: copy + ".json")
        }
        return copy + ".crt"
    }

    static func order(_ pair: PairBytes, like lineage: Lineage, in work: String, on machine: Machine) throws -> Order {
        let run = try requireRuns(of: lineage, on: machine)[0]
        try Files.link(work.joining("accounts"), to: lineage.keyFolder.folder.joining("accounts"))
        var words = try run.arguments(
            without: hookFlags + ["--run-hook", "--path", "--days", "--renew-days"],
            orSwitches: ["--dynamic", "--reuse-key", "--no-random-sleep"])
        words[0] = program(of: run, on: machine)
        words.insert(contentsOf: ["--path", work], at: run.isVersion4 ? 1 : words.count)
        words += ["--reuse-key", "--no-random-sleep", run.isVersion4 ? "--days" : "--renew-days", "9999"]
        return Order(
            command: ClientCommand(name, words, variables: ["LEGO_DEPLOY_HOOK": "true"]),
            chain: work.joining("certificates/" + stem(of: lineage).fileName + ".crt"))
    }

    private static func stem(of lineage: Lineage) -> String {
        String(Files.absolute(lineage.keyPath ?? "").dropLast(".key".count))
    }

    private static func requireRuns(of lineage: Lineage, on machine: Machine) throws(InputError) -> [ScheduledRun] {
        let all = runs(of: lineage, on: machine)
        guard !all.isEmpty else {
            throw InputError(
                lineage.place,
                "no scheduled lego command names \(lineage.name) outright. If a crontab or unit has one, add that file to the endpoint's `renewal`. If a loop or a template fills in the name, give it a command of its own"
            )
        }
        return all
    }

    /// Changes the text of a command, from the program's name on. A crontab or a unit is root's, whoever runs it.
    private static func change(_ run: ScheduledRun, in edits: inout TextEdits, _ change: (inout String) -> Void) throws
    {
        let user = edits.writer
        defer { edits.writer = user }
        if Account(ownerOf: run.place.file.folder.joining(".")) != user { edits.writer = nil }
        try edits.edit(run.place.file) { lines in
            let first = (run.place.line ?? 1) - 1
            var text = lines.dropFirst(first).joined(separator: "\n")
            // An earlier edit may have added --reuse-key.
            let forms = [run.words, run.words.flatMap { $0 == run.verb ? [$0, "--reuse-key"] : [$0] }]
            guard let range = forms.lazy.compactMap({ ShellText.range(of: $0, in: text) }).first else {
                throw InputError(run.place, "this command cannot be changed; add --reuse-key and the hook by hand")
            }
            var command = String(text[range])
            change(&command)
            text.replaceSubrange(range, with: command)
            lines = lines.prefix(first) + text.split(separator: "\n", omittingEmptySubsequences: false).map(String.init)
        }
    }
}

extension ScheduledRun {
    /// Only lego 4 has `renew`.
    var isVersion4: Bool { words.contains("renew") }
    var verb: String { isVersion4 ? "renew" : "run" }

    /// lego's hook of this kind. Only lego 5 reads the variables.
    func hook(_ kind: String) -> String? {
        words.values(of: "--\(kind)-hook", kind == "deploy" ? "--renew-hook" : "--\(kind)-hook").last
            ?? (isVersion4 ? nil : variables["LEGO_\(kind.uppercased())_HOOK"])
    }

    fileprivate func isWrapped(by wrapper: String) -> Bool { lead.contains { $0.hasSuffix(wrapper) } }

    fileprivate func adding(_ flag: String, to text: String) -> String {
        let pattern = isVersion4 ? compiledOnce(/\srenew(?=\s|$)/) : compiledOnce(/\srun(?=\s|$)/)
        return text.replacing(pattern, maxReplacements: 1) { "\($0.output) \(flag)" }
    }
}
