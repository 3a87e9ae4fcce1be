import Documents
import FoundationEssentials
import Model
import PKI
import Servers
import Support
import System

extension AcmeSh: ChangeableClient {
    /// What sends a new certificate on from the client's own folder.
    private static let deployments: [String] = [
        "Le_RealCertPath", "Le_RealKeyPath", "Le_RealCACertPath", "Le_RealFullChainPath", "Le_ReloadCmd",
        "Le_RenewHook", "Le_DeployHook",
    ]

    static func keepKey(of lineage: Lineage, kind: PublicKey.Kind, in edits: inout TextEdits, on machine: Machine)
        throws
    {
        try edits.edit(try lineage.requireSettingsFile()) { $0.setShellValue("Le_ForceNewDomainKey", to: nil) }
    }

    static func addHook(_ hook: String, to lineage: Lineage, in edits: inout TextEdits, on machine: Machine) throws {
        guard lineage.hook == nil else { return }
        let path = try lineage.requireSettingsFile()
        let earlier = decoded(try settings(in: path)["Le_ReloadCmd"] ?? "")
        let script = lineage.keyFolder.joining("pinwatch-hook.sh")
        try edits.writeScript(
            script,
            earlier.isEmpty ? ["exec " + hook] : [hook + " || exit", unlessRehearsed("sh -c \(earlier.shellWord)")])
        // As acme.sh itself saves it, so that a renewal leaves the line as it is.
        let encoded = Data(script.shellWord.utf8).base64EncodedString()
        try edits.edit(path) {
            $0.setShellValue("Le_ReloadCmd", to: "'__ACME_BASE64__START_\(encoded)__ACME_BASE64__END_'")
        }
    }

    static func hookInput(for lineage: Lineage) -> (arguments: [String], variables: [String: String]) {
        let files = livePaths(of: lineage)
        return (
            [],
            [
                "CERT_FULLCHAIN_PATH": files[0], "CERT_KEY_PATH": files[1], "CERT_PATH": files[2],
                "Le_Domain": lineage.name,
            ]
        )
    }

    /// Its own four files, and then the copies that it makes of them.
    static func livePaths(of lineage: Lineage) -> [String] { files(of: lineage).map(\.path) }

    private static func files(of lineage: Lineage) -> [(path: String, part: KeyPath<PairBytes, [UInt8]>)] {
        let parts: [KeyPath<PairBytes, [UInt8]>] = [\.chain, \.key, \.leafPEM, \.issuersPEM]
        let own = ["fullchain.cer", lineage.name + ".key", lineage.name + ".cer", "ca.cer"].map(
            lineage.keyFolder.joining)
        let conf = lineage.settingsFile.flatMap { try? settings(in: $0) }
        let copies = ["Le_RealFullChainPath", "Le_RealKeyPath", "Le_RealCertPath", "Le_RealCACertPath"].map {
            conf?[$0] ?? ""
        }
        return zip(own + copies, parts + parts).filter { !$0.0.isEmpty }.map { ($0, $1) }.distinct(by: \.path)
    }

    /// It renews on the day that it has saved, whatever the certificate says.
    static func adopt(_ pair: PairBytes, into lineage: Lineage) throws -> [[FileState]] {
        let due =
            pair.leaf.notBefore + min(lineage.schedule.age(atRenewalOf: pair.leaf.lifetime), pair.leaf.lifetime * 2 / 3)
        var edits = TextEdits()
        try edits.edit(try lineage.requireSettingsFile()) { lines in
            lines.setShellValue("Le_CertCreateTime", to: "'\(Int(pair.leaf.notBefore.timeIntervalSince1970))'")
            lines.setShellValue("Le_NextRenewTime", to: "'\(Int(due.timeIntervalSince1970))'")
            lines.setShellValue("Le_NextRenewTimeStr", to: "'\(due.iso)'")
        }
        return [
            try edits.states(),
            files(of: lineage).map {
                FileState($0.path, bytes: pair[keyPath: $0.part], mode: $0.part == \.key ? 0o600 : 0o644)
            },
        ]
    }

    /// It renews a copy of the certificate's folder, under a copy of the account's settings.
    static func order(for key: PrivateKey, like lineage: Lineage, in work: String, on machine: Machine) throws -> Order
    {
        let conf = try lineage.requireSettingsFile()
        let homes = [conf.folder.folder] + usualPlaces(on: machine)
        guard let home = homes.first(where: { Files.isFolder($0.joining("ca")) }) else {
            throw InputError(file: conf, "acme.sh's account was not found; set LE_CONFIG_HOME")
        }
        let copy = work.joining(conf.folder.fileName)
        try Files.makeFolder(copy)
        try Files.link(work.joining("ca"), to: Files.absolute(home).joining("ca"))
        let without = [
            (conf, copy, deployments + ["Le_ForceNewDomainKey"]),
            (home.joining("account.conf"), work, ["CERT_HOME", "AUTO_UPGRADE"]),
        ]
        for (path, folder, names) in without where Files.exists(path) {
            let lines = try Files.read(path, mayBeEmpty: true).text().lines.filter { line in
                !names.contains { line.hasPrefix($0 + "=") }
            }
            try Files.write(
                Array(lines.map { $0 + "\n" }.joined().utf8), to: folder.joining(path.fileName), mode: 0o600)
        }
        try Files.write(key.pem, to: copy.joining(lineage.name + ".key"), mode: 0o600)
        let program = homes.map { $0.joining(name) }.first(where: Files.isExecutable)
        let words =
            ["--renew", "--force", "-d", lineage.name, "--config-home", work, "--cert-home", work]
            + (program.map { ["--home", $0.folder] } ?? []) + (copy.hasSuffix("_ecc") ? ["--ecc"] : [])
        return Order(
            command: [program ?? Files.program(name, environment: machine.environment)] + words,
            chain: copy.joining("fullchain.cer"))
    }

    private static func settings(in path: String) throws -> Settings {
        var conf = Settings()
        try conf.readShell(try Files.read(path))
        return conf
    }
}
