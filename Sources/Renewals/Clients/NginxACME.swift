import Model
import Servers
import Support
import System

/// nginx's ACME module. Its settings are in nginx's config, and its certificates in each issuer's `state_path`.
enum NginxACME: ACMEClient {
    static let name: String = "nginx-acme"

    /// A config that cannot be read is an error if it shows a sign of the module, and is otherwise skipped.
    static func usualPlaces(on machine: Machine) -> [String] {
        let main = machine.path("/etc/nginx/nginx.conf")
        guard Files.exists(main) else { return [] }
        do {
            return try NginxConfig(at: main, reach: machine.reach).directives.contains { $0.name == "acme_issuer" }
                ? [main] : []
        } catch {
            let modules = Files.namesIfListable(in: main.folder.joining("modules-enabled"))
            let file = Files.readIfPossible(main)
            if modules.contains(where: { $0.contains("acme") })
                || ["acme_issuer", "acme_module"].contains(where: { file?.mentions($0) == true })
            {
                return [main]
            }
            machine.skipped.withLock { $0.append(error) }
            return []
        }
    }

    static func lineages(in file: InputFile, on machine: Machine) throws -> [Lineage]? {
        guard file.name.fileName == "nginx.conf" || file.mentions("acme_certificate") else { return nil }
        let all = try NginxConfig(at: file.name, reach: machine.reach).directives
        let found = try all.filter { $0.name == "acme_certificate" }.flatMap { use -> [Lineage] in
            let issuer = all.first { $0.name == "acme_issuer" && $0.values.first == use.values.first }
            func setting(_ name: String) -> String? {
                all.first { $0.name == name && $0.block == issuer?.place && issuer != nil }?.values.first
            }
            let listed = use.values.dropFirst().filter { !$0.contains("=") }
            let names =
                listed.isEmpty
                ? all.filter { $0.name == "server_name" && $0.block == use.block }.flatMap(\.values) : listed
            guard let first = names.first else { return [] }
            var lineage = Lineage(client: name, name: first, place: use.place)
            lineage.names = names
            lineage.directory = setting("uri")
            try read(newestIn: setting("state_path").map(machine.reach), into: &lineage)
            lineage.makeNewKey("nginx's ACME module makes a new key at each renewal.")
            lineage.fix =
                "The module has no setting that keeps the key. Renew this host with another client, or pin its CA's roots."
            return [lineage]
        }
        return found.isEmpty ? nil : found
    }

    /// Its files are named for the first host and a hash of the order.
    private static func read(newestIn folder: String?, into lineage: inout Lineage) throws {
        for path in try folder.map(Files.paths) ?? [] where path.hasSuffix(".crt") {
            let chain = try Lineage.certificates(at: path)
            guard let leaf = chain.first, Set(leaf.hostNames) == Set(lineage.names),
                leaf.notBefore >= lineage.leaf?.notBefore ?? leaf.notBefore
            else { continue }
            lineage.certificates = chain
            lineage.readKey(at: path.dropLast(".crt".count) + ".key")
        }
    }
}
