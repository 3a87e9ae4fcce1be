import Documents
import Model
import Support
import System

/// Apache's mod_md. It orders each certificate in `staging/`, with a key that it makes there.
enum ModMD: ACMEClient {
    static let name: String = "mod_md"

    static func usualPlaces(on machine: Machine) -> [String] {
        ["/etc/apache2/md", "/etc/httpd/state/md"].map(machine.path)
    }

    static func lineages(inFolder path: String, on machine: Machine) throws -> [Lineage]? {
        guard Files.exists(path.joining("md_store.json")) else { return nil }
        return try Files.paths(in: path.joining("domains")).flatMap { folder in
            machine.attempt { try lineages(of: folder) } ?? []
        }
    }

    static func lineages(in file: InputFile, on machine: Machine) throws -> [Lineage]? {
        file.name.fileName == "md.json" ? try lineages(of: file.name.folder) : nil
    }

    /// A domain has `pubcert.pem` for RSA, and `pubcert.CURVE.pem` for each other type of key.
    private static func lineages(of folder: String) throws -> [Lineage] {
        let settings = try JSONDocument.root(of: try Files.read(folder.joining("md.json")))
        let chains = try Files.paths(in: folder).filter { $0.fileName.hasPrefix("pubcert.") }
        return try (chains.isEmpty ? [folder.joining("pubcert.pem")] : chains).map { chain in
            var lineage = Lineage(client: name, name: folder.fileName, place: Place(folder.joining("md.json")))
            lineage.origin = lineage.place.file
            lineage.names = settings["domains"]?.list?.compactMap(\.text) ?? [folder.fileName]
            lineage.certificates = try Lineage.certificates(at: chain)
            lineage.readKey(at: folder.joining(chain.fileName.replacing("pubcert", with: "privkey")))
            lineage.directory = settings["ca"]?["url"]?.text
            lineage.makeNewKey("mod_md makes a new key at each renewal.")
            lineage.fix =
                "mod_md has no setting that keeps the key. Renew this host with another client, or pin its CA's roots."
            return lineage
        }
    }
}
