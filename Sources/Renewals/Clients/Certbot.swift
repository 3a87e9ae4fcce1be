import Documents
import Model
import PKI
import Servers
import Support
import System

enum Certbot: ACMEClient {
    static let name: String = "certbot"
    static let scheduledProgram: String? = name

    static func usualPlaces(on machine: Machine) -> [String] {
        [machine.path("/etc/letsencrypt")]
            + machine.runs(of: name).flatMap { $0.words.values(of: "--config-dir") }
    }

    static func lineages(inFolder path: String, on machine: Machine) throws -> [Lineage]? {
        var confs = machine.names(in: path.joining("renewal")).filter { $0.hasSuffix(".conf") }.map(
            path.joining("renewal").joining)
        if path.folder.fileName == "live",
            case let renewalFile = path.folder.folder.joining("renewal/\(path.fileName).conf"),
            Files.exists(renewalFile)
        {
            confs = [renewalFile]
        }
        guard !confs.isEmpty else { return nil }
        return confs.compactMap { conf in machine.attempt { try lineage(try Files.read(conf), on: machine) } }
    }

    static func lineages(in file: InputFile, on machine: Machine) throws -> [Lineage]? {
        // The settings for all lineages stand for their folder.
        if file.name.fileName == "cli.ini" { return try lineages(inFolder: file.name.folder.joining("."), on: machine) }
        guard file.mentions("[renewalparams]") || file.mentions("archive_dir") else {
            return nil
        }
        return [try lineage(file, on: machine)]
    }

    /// The versions in an `archive/NAME` folder, oldest first.
    static func versions(in archive: String) -> [(number: Int, chain: String, key: String)] {
        Files.namesIfListable(in: archive).compactMap {
            $0.removingPrefix("fullchain").flatMap { Int($0.dropLast(".pem".count)) }
        }.sorted()
            .map {
                ($0, archive.joining("fullchain\($0).pem"), archive.joining("privkey\($0).pem"))
            }
    }

    private static func lineage(_ file: InputFile, on machine: Machine) throws -> Lineage {
        let conf = try IniFile(file)
        guard conf.sections["renewalparams"] != nil else {
            throw InputError(
                file: file.name, "has no [renewalparams] section, so certbot skips it: it may be truncated")
        }
        if let place = conf.strayLine {
            throw InputError(place, "is no setting or heading, so certbot skips the file: it may be truncated")
        }
        let name = String(file.name.fileName.dropLast(file.name.hasSuffix(".conf") ? ".conf".count : 0))
        let folder = (Files.resolved(file.name.folder.joining(".")) ?? file.name.folder).folder
        // A tree that was copied or mounted elsewhere still has its files beside the conf.
        func path(_ setting: String, _ usual: String) -> String {
            Files.exists(folder.joining(usual)) ? folder.joining(usual) : conf[""][setting] ?? folder.joining(usual)
        }
        let keyPath = path("privkey", "live/\(name)/privkey.pem")
        var lineage = Lineage(
            client: Certbot.name, name: name, place: conf["renewalparams"].place(of: "reuse_key") ?? Place(file.name))
        lineage.certificates = try Lineage.certificates(at: path("fullchain", "live/\(name)/fullchain.pem"))
        if lineage.certificates.isEmpty {
            lineage.certificates = try Lineage.certificates(at: path("cert", "live/\(name)/cert.pem"))
        }
        // A conf that was copied alone has no files at all. One that has some must have its chain.
        let hasFiles = [keyPath.folder, path("archive_dir", "archive/\(name)")].contains(where: Files.isFolder)
        if hasFiles, lineage.leaf == nil || conf[""]["fullchain"] != nil {
            _ = try Files.read(path("fullchain", "live/\(name)/fullchain.pem"))
        }
        lineage.readKey(at: keyPath)
        lineage.origin = file.name
        lineage.settingsFile = file.name
        lineage.directory = conf["renewalparams"]["server"]
        lineage.names =
            ([name.replacing(compiledOnce(/-\d{4}$/), with: "")] + conf["webroot_map"].values.keys.sorted()).distinct
        if let written = conf[""]["privkey"], !Files.isSame(machine.reach(written.folder), keyPath.folder) {
            lineage.foreignPaths = conf[""].place(of: "privkey")
        }
        lineage.earlier = versions(in: path("archive_dir", "archive/\(name)")).compactMap { version in
            guard let chain = KeyMaterial.ifUsable(at: version.chain)?.leafFirst, chain.first != lineage.leaf else {
                return nil
            }
            return Lineage.Version(certificates: chain, key: Lineage.key(at: version.key))
        }
        let overrides = try CertbotOverrides(folder: folder, name: name, hosts: lineage.hostNames, on: machine)
        lineage.skipped = overrides.skipped + machine.skippedSchedules
        var rules = CertbotRules(lineage: lineage, conf: conf, overrides: overrides)
        rules.readKeySettings()
        rules.readSchedule()
        rules.readHooks(folder: folder)
        rules.writeFixes()
        return rules.lineage
    }

    static func hookCall(event: [String], environment: [String: String]) -> HookCall? {
        guard event.isEmpty, let live = environment.firstValue(of: "RENEWED_LINEAGE") else { return nil }
        var call = HookCall(client: name, chain: live.joining("fullchain.pem"), key: live.joining("privkey.pem"))
        call.previous = HookCall.version(before: call.chain) { versions(in: $0).map(\.chain) }
        call.lineage = live
        call.home = live.folder.folder
        call.keptFolder = live.folder.folder.joining(KeptFolder.name).joining(live.fileName)
        return call
    }
}
