import Model
import PKI
import Servers
import Support
import System

extension Certbot: ChangeableClient {
    static func keepKey(of lineage: Lineage, kind: PublicKey.Kind, in edits: inout TextEdits, on machine: Machine)
        throws
    {
        try edits.edit(try lineage.requireSettingsFile()) { keepKey(kind, in: &$0) }
    }

    /// certbot refuses to reuse a key that is not of the type and size in the conf.
    private static func keepKey(_ kind: PublicKey.Kind, in lines: inout [String]) {
        set("reuse_key", to: "True", in: &lines)
        for (flag, value) in CertbotRules.flags(for: kind) {
            let name = flag.replacing("-", with: "_")
            if !["2048", "secp256r1"].contains(value) || position(of: name, in: lines) != nil {
                set(name, to: value, in: &lines)
            }
        }
    }

    /// An installer would reload the server whatever the hook decides.
    static func addHook(_ hook: String, to lineage: Lineage, in edits: inout TextEdits, on machine: Machine) throws {
        let conf = try lineage.requireSettingsFile()
        if lineage.hook == nil {
            try edits.writeScript(conf.folder.folder.joining("renewal-hooks/deploy/pinwatch"), ["exec " + hook])
        }
        try edits.edit(conf) { lines in
            if let index = position(of: "installer", in: lines), !lines[index].lowercased().hasSuffix("none") {
                lines.remove(at: index)
            }
        }
    }

    static func hookInput(for lineage: Lineage) -> (arguments: [String], variables: [String: String]) {
        ([], ["RENEWED_LINEAGE": lineage.keyFolder, "RENEWED_DOMAINS": lineage.hostNames.joined(separator: " ")])
    }

    static func livePaths(of lineage: Lineage) -> [String] {
        PairBytes.partNames.map { lineage.keyFolder.joining($0 + ".pem") }
    }

    /// As the next version in the archive. certbot moves its links to the newest version at every run, so an older one
    /// would not last.
    static func adopt(_ pair: PairBytes, into lineage: Lineage) throws -> [[FileState]] {
        let live = livePaths(of: lineage)
        guard let linked = live.lazy.compactMap(Files.linkTarget).first?.folder else {
            throw InputError(file: lineage.keyFolder, "holds no links to certbot's archive")
        }
        let archive = Files.resolved(lineage.keyFolder.joining(linked)) ?? linked
        let number = (Files.names(in: archive).compactMap { Int($0.filter(\.isNumber)) }.max() ?? 0) + 1
        let names = PairBytes.partNames.map { "\($0)\(number).pem" }
        let files = zip(zip(names, live), pair.parts).map { file, bytes in
            FileState(archive.joining(file.0), bytes: bytes, mode: file.0 == names.last ? 0o600 : 0o644, like: file.1)
        }
        return [files, zip(live, names).map { FileState($0, linkTo: linked.joining($1)) }]
    }

    /// certbot has no flag for a key of one's own, so it renews a copy of the lineage that has that key.
    static func order(for key: PrivateKey, like lineage: Lineage, in work: String, on machine: Machine) throws -> Order
    {
        let conf = try lineage.requireSettingsFile()
        let (home, name) = (conf.folder.folder, lineage.name)
        var lines = try Files.read(conf).text().lines.map { String($0) }
        keepKey(key.publicKey.kind, in: &lines)
        for setting in ["installer", "renew_hook", "deploy_hook", "autorenew"] {
            if let index = position(of: setting, in: lines) { lines.remove(at: index) }
        }
        lines.removeAll { line in (PairBytes.partNames + ["archive_dir"]).contains(line.prefix { $0 != "=" }.trimmed) }
        let places =
            ["archive_dir = \(work)/archive/\(name)"]
            + PairBytes.partNames.map { "\($0) = \(work)/live/\(name)/\($0).pem" }
        for folder in ["renewal", "renewal-hooks", "archive/" + name, "live/" + name] {
            try Files.makeFolder(work.joining(folder))
        }
        try Files.write(
            Array((places + lines).map { $0 + "\n" }.joined().utf8), to: work.joining("renewal/\(name).conf"))
        let pair = PairBytes(lineage.certificates, key: key.pem)
        for (kind, bytes) in zip(PairBytes.partNames, pair.parts) {
            try Files.write(bytes, to: work.joining("archive/\(name)/\(kind)1.pem"), mode: 0o600)
            try Files.link(work.joining("live/\(name)/\(kind).pem"), to: "../../archive/\(name)/\(kind)1.pem")
        }
        for shared in ["accounts", "renewal-hooks/pre", "renewal-hooks/post"] where Files.exists(home.joining(shared)) {
            try Files.link(work.joining(shared), to: home.joining(shared))
        }
        let words = [
            "renew", "--cert-name", name, "--force-renewal", "--no-random-sleep-on-renew", "--non-interactive",
            "--config-dir", work,
            "--work-dir", work.joining("work"), "--logs-dir", work.folder.joining("certbot-logs"), "--deploy-hook",
            "true", "--installer", "null",
        ]
        return Order(
            command: [Files.program("certbot", environment: machine.environment)] + words,
            chain: work.joining("live/\(name)/fullchain.pem"))
    }

    /// Among the lines of `[renewalparams]` itself.
    private static func position(of name: String, in lines: [String]) -> Int? {
        let start = lines.firstIndex { $0.trimmed == "[renewalparams]" } ?? lines.count
        return lines.indices.dropFirst(start + 1).prefix { !lines[$0].trimmed.hasPrefix("[") }.last {
            lines[$0].prefix { $0 != "=" }.trimmed == name
        }
    }

    private static func set(_ name: String, to value: String, in lines: inout [String]) {
        let line = "\(name) = \(value)"
        if let index = position(of: name, in: lines) {
            lines[index] = line
        } else if let start = lines.firstIndex(where: { $0.trimmed == "[renewalparams]" }) {
            lines.insert(line, at: start + 1)
        }
    }
}
