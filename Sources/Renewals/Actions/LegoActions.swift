import Documents
import Model
import PKI
import Servers
import Support
import System

/// Its settings are the flags of its scheduled command.
extension Lego: ChangeableClient {
    private static let hookFlags: [String] = ["--renew-hook", "--deploy-hook", "--run-hook"]

    static func keepKey(of lineage: Lineage, kind: PublicKey.Kind, in edits: inout TextEdits, on machine: Machine)
        throws
    {
        if case .kept = lineage.nextKey { return }
        for (command, variables) in try renewals(of: lineage, on: machine) where !reusesKey(command, variables) {
            try add("--reuse-key", to: command, in: &edits)
        }
    }

    /// lego cuts its hook at spaces, so that is a script.
    static func addHook(_ hook: String, to lineage: Lineage, in edits: inout TextEdits, on machine: Machine) throws {
        guard lineage.hook == nil else { return }
        let script = lineage.keyFolder.folder.joining("pinwatch-hook-\(stem(of: lineage).fileName).sh")
        for (command, _) in try renewals(of: lineage, on: machine) {
            let earlier = command.words.values(of: "--renew-hook", "--deploy-hook").last
            try edits.writeScript(script, earlier.map { [hook + " || exit", unlessRehearsed($0)] } ?? ["exec " + hook])
            let flag = "\(command.words.contains("renew") ? hookFlags[0] : hookFlags[1]) \(script.shellWord)"
            guard earlier != nil else {
                try add(flag, to: command, in: &edits)
                continue
            }
            try change(command, in: &edits, at: /--(?:renew|deploy)-hook[= ]+(?:"[^"]*"|'[^']*'|[^\s"']+)/) { _ in flag
            }
        }
    }

    static func hookInput(for lineage: Lineage) -> (arguments: [String], variables: [String: String]) {
        (
            [],
            [
                "LEGO_CERT_PATH": stem(of: lineage) + ".crt", "LEGO_CERT_KEY_PATH": stem(of: lineage) + ".key",
                "LEGO_CERT_DOMAIN": lineage.name,
            ]
        )
    }

    static func livePaths(of lineage: Lineage) -> [String] {
        [".crt", ".key", ".issuer.crt", ".pem"].map { stem(of: lineage) + $0 }
    }

    static func adopt(_ pair: PairBytes, into lineage: Lineage) throws -> [[FileState]] {
        let all = zip(livePaths(of: lineage), [pair.chain, pair.key, pair.issuersPEM, pair.combined]).enumerated()
        return [all.filter { $0 < 2 || Files.exists($1.0) }.map { FileState($1.0, bytes: $1.1, mode: 0o600) }]
    }

    /// Its scheduled command, on a copy of the certificate's files.
    static func order(for key: PrivateKey, like lineage: Lineage, in work: String, on machine: Machine) throws -> Order
    {
        let (command, variables) = try renewals(of: lineage, on: machine)[0]
        let dropped = hookFlags + ["--path", "--days", "--renew-days"]
        let written = command.words.prefix { !$0.contains(">") }
        var words = written.indices.filter { index in
            !dropped.contains {
                written[index] == $0 || written[index].hasPrefix($0 + "=") || (index > 0 && written[index - 1] == $0)
            }
        }.map { written[$0] }.filter { !["--dynamic", "--reuse-key", "--no-random-sleep"].contains($0) }
        guard !(words + variables).contains(where: \.isDecidedByShell) else {
            throw InputError(
                command.place, "this command takes words from the shell, so it cannot be run for another key")
        }
        words[0] = Files.program(words[0].removingPrefix("ExecStart=") ?? words[0], environment: machine.environment)
        let isVersion4 = words.contains("renew")
        words.insert(contentsOf: ["--path", work], at: isVersion4 ? 1 : words.count)
        words += ["--reuse-key", "--no-random-sleep", isVersion4 ? "--days" : "--renew-days", "9999"]
        let copy = work.joining("certificates/" + stem(of: lineage).fileName)
        try Files.makeFolder(copy.folder)
        try Files.link(work.joining("accounts"), to: lineage.keyFolder.folder.joining("accounts"))
        for ending in [".crt", ".json"] where Files.exists(stem(of: lineage) + ending) {
            try Files.write(try Files.read(stem(of: lineage) + ending).bytes, to: copy + ending)
        }
        try Files.write(key.pem, to: copy + ".key", mode: 0o600)
        let settings = variables.compactMap { $0.wholeMatch(of: /(\w+)=(.*)/) }.filter { !$0.1.hasSuffix("_HOOK") }
        return Order(
            command: words, chain: copy + ".crt",
            variables: Dictionary(settings.map { (String($0.1), String($0.2)) }) { $1 })
    }

    private static func stem(of lineage: Lineage) -> String {
        String(Files.absolute(lineage.keyPath ?? "").dropLast(".key".count))
    }

    /// Never empty. Beside lego 4's `renew`, its `run` is no renewal.
    private static func renewals(of lineage: Lineage, on machine: Machine) throws(InputError) -> [(
        command: Machine.Command, variables: [String]
    )] {
        let all = commands(renewing: lineage.name, in: lineage.keyFolder.folder, on: machine)
        guard !all.isEmpty else {
            throw InputError(
                lineage.place,
                "no scheduled lego command for \(lineage.name) was found; add its crontab or unit to the endpoint's `renewal`"
            )
        }
        return all.contains { $0.command.words.contains("renew") }
            ? all.filter { $0.command.words.contains("renew") } : all
    }

    private static func add(_ flag: String, to command: Machine.Command, in edits: inout TextEdits) throws {
        let verb = command.words.contains("renew") ? /\srenew(?=[\s"';]|$)/ : /\srun(?=[\s"';]|$)/
        try change(command, in: &edits, at: verb) { "\($0) \(flag)" }
    }

    /// Replaces the first match after the program's name, on the command's line or on those that continue it.
    private static func change(
        _ command: Machine.Command, in edits: inout TextEdits, at pattern: Regex<Substring>,
        to text: (Substring) -> String
    ) throws {
        try edits.edit(command.place.file) { lines in
            for index in lines.indices.dropFirst((command.place.line ?? 1) - 1) {
                let start = lines[index].firstRange(of: "lego ")?.lowerBound ?? lines[index].startIndex
                if let match = lines[index][start...].firstMatch(of: pattern) {
                    return lines[index].replaceSubrange(match.range, with: text(match.output))
                }
                guard lines[index].hasSuffix("\\") else { break }
            }
            throw InputError(command.place, "this command cannot be changed; add --reuse-key and the hook by hand")
        }
    }
}
