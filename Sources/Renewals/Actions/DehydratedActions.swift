import Documents
import FoundationEssentials
import Model
import PKI
import Servers
import Support
import System

/// Its settings go in the certificate's own config, so that the others stay as they are.
extension Dehydrated: ChangeableClient {
    static func keepKey(of lineage: Lineage, kind: PublicKey.Kind, in edits: inout TextEdits, on machine: Machine)
        throws
    {
        if case .kept = lineage.nextKey { return }
        try edits.edit(try ownConfig(of: lineage, on: machine).path) {
            $0.setShellValue("PRIVATE_KEY_RENEW", to: "\"no\"")
        }
    }

    static func addHook(_ hook: String, to lineage: Lineage, in edits: inout TextEdits, on machine: Machine) throws {
        guard lineage.hook == nil else { return }
        let (path, settings) = try ownConfig(of: lineage, on: machine)
        if let doubt = settings.doubt(about: "HOOK") {
            throw InputError(lineage.place, "its hook cannot be added. \(doubt)")
        }
        let script = lineage.keyFolder.joining("pinwatch-hook.sh")
        let earlier = settings["HOOK"].flatMap {
            $0.isEmpty || $0 == script ? nil : unlessRehearsed("exec \($0.shellWord) \"$@\"")
        }
        try edits.writeScript(
            script,
            ["case $1 in sync_cert | deploy_cert) \(hook) \"$@\" || exit ;; esac"] + [earlier].compactMap(\.self))
        try edits.edit(path) { $0.setShellValue("HOOK", to: script.shellWord) }
    }

    static func hookInput(for lineage: Lineage) -> (arguments: [String], variables: [String: String]) {
        let files = ["privkey", "cert", "fullchain", "chain"].map { lineage.keyFolder.joining($0 + ".pem") }
        return (
            ["deploy_cert", lineage.hostNames.first ?? lineage.name] + files + ["0"],
            ["CONFIG": lineage.settingsFile].compactMapValues(\.self)
        )
    }

    static func livePaths(of lineage: Lineage) -> [String] {
        PairBytes.partNames.map { lineage.keyFolder.joining($0 + ".pem") }
    }

    /// Its versions are named by the second.
    static func adopt(_ pair: PairBytes, into lineage: Lineage) throws -> [[FileState]] {
        let live = livePaths(of: lineage)
        let last = Files.names(in: lineage.keyFolder).compactMap { Int($0.filter(\.isNumber)) }.max() ?? 0
        let second = max(last + 1, Int(Date().timeIntervalSince1970))
        let names = PairBytes.partNames.map { "\($0)-\(second).pem" }
        let files = zip(zip(names, live), pair.parts).map { file, bytes in
            FileState(lineage.keyFolder.joining(file.0), bytes: bytes, mode: 0o600, like: file.1)
        }
        return [files, zip(live, names).map { FileState($0, linkTo: $1) }]
    }

    /// `--signcsr` reads no certificate's own config, so it gets one that reads both.
    static func order(for key: PrivateKey, like lineage: Lineage, in work: String, on machine: Machine) throws -> Order
    {
        let config = try lineage.requireSettingsFile()
        let (own, settings) = try ownConfig(of: lineage, on: machine)
        let hook = settings["HOOK"].flatMap { $0.isDecidedByShell ? nil : "HOOK=\($0.shellWord)\n" }
        let sourced = [config, own].filter(Files.exists).map { ". \($0.shellWord)\n" } + [hook].compactMap(\.self)
        try Files.write(
            Array((["BASEDIR=\(config.folder.shellWord)\n"] + sourced).joined().utf8), to: work.joining("config"))
        try Files.write(Array(try key.request(for: lineage.hostNames).utf8), to: work.joining("request.pem"))
        let beside = config.folder.joining(name)
        let program = Files.isExecutable(beside) ? beside : Files.program(name, environment: machine.environment)
        let words = [
            program, "--config", work.joining("config"), "--signcsr", work.joining("request.pem"),
        ]
        let chain = work.joining("fullchain.pem")
        return Order(
            command: ["/bin/sh", "-c", words.map(\.shellWord).joined(separator: " ") + " >" + chain.shellWord],
            chain: chain)
    }

    private static func ownConfig(of lineage: Lineage, on machine: Machine) throws -> (path: String, settings: Settings)
    {
        let main = try read(config: try Files.read(try lineage.requireSettingsFile(), mayBeEmpty: true))
        var settings = self.settings(for: lineage.keyFolder.folder, else: main, on: machine) ?? main
        let path =
            settings["DOMAINS_D"].flatMap { $0.isEmpty ? nil : $0.joining(lineage.name) }
            ?? lineage.keyFolder.joining("config")
        if Files.exists(path) { try settings.readShell(try Files.read(path, mayBeEmpty: true)) }
        return (path, settings)
    }
}
