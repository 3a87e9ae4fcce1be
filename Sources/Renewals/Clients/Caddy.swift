import Documents
import Model
import Support
import System

/// Caddy's settings are in its config, and its certificates in its storage. Each is read alone, then they are joined.
enum Caddy: ACMEClient {
    static let name: String = "Caddy"

    private static let option: String = "reuse_private_keys"
    static let windowOption: String = "renewal_window_ratio"

    static func usualPlaces(on machine: Machine) -> [String] {
        [machine.path("/etc/caddy/Caddyfile")] + storage(on: machine)
    }

    private static func storage(on machine: Machine) -> [String] {
        let homes = machine.homes + [machine.path("/var/lib/caddy")]
        return ([machine.environment["XDG_DATA_HOME"]].compactMap(\.self) + homes.map { $0.joining(".local/share") })
            .map { $0.joining("caddy") }
    }

    static func lineages(inFolder path: String, on machine: Machine) throws -> [Lineage]? {
        let root = path.fileName == "certificates" ? path : path.joining("certificates")
        let stems = try Files.paths(in: root).flatMap(Files.paths).map { $0.joining($0.fileName) }
            .filter { Files.exists($0 + ".crt") }
        guard !stems.isEmpty else { return nil }
        return try stems.map { stem in
            var lineage = site(stem.fileName.replacing("wildcard_", with: "*"), at: Place(stem + ".crt"), reuses: nil)
            lineage.certificates = try Lineage.certificates(at: stem + ".crt")
            lineage.readKey(at: stem + ".key")
            return lineage
        }
    }

    static func lineages(in file: InputFile, on machine: Machine) throws -> [Lineage]? {
        if file.name.fileName.lowercased().contains("caddyfile") {
            let config = try Caddyfile(file, on: machine)
            let stored = storage(on: machine).flatMap { folder in
                machine.attempt { try lineages(inFolder: folder, on: machine) } ?? []
            }.map(\.name)
            // From version 2.10, a wildcard that Caddy manages serves the sites under it. Storage shows that it does.
            let wildcards = config.sites.map(\.name).filter { $0.hasPrefix("*.") && stored.contains($0) }
            return config.sites.filter { own in
                stored.contains(own.name) || config.forced.contains(own.name)
                    || !wildcards.contains { Host(canonical: own.name)?.matches(certificateName: $0) == true }
            }.map {
                site($0.name, at: $0.place, reuses: $0.reuses, window: $0.window).ordering(
                    from: config.directories[$0.name] ?? [])
            }
        }
        guard file.opens(with: "{"), file.mentions("\"apps\""), let apps = try JSONDocument.root(of: file)["apps"]
        else { return nil }
        let policies = apps["tls"]?["automation"]?["policies"]?.list ?? []
        func subjects(_ policy: Node) -> [String] { policy["subjects"]?.list?.compactMap(\.text) ?? [] }
        let routes = (apps["http"]?["servers"]?.entries ?? []).flatMap { $0.value["routes"]?.list ?? [] }
        let hosts =
            routes.flatMap { $0["match"]?.list ?? [] }.flatMap { $0["host"]?.list ?? [] }
            + (apps["tls"]?["certificates"]?["automate"]?.list ?? [])
        return (hosts.compactMap(\.text) + policies.flatMap(subjects)).distinct.map { name in
            let policy = policies.first { policy in
                subjects(policy).isEmpty
                    || subjects(policy).contains {
                        $0 == name || Host(canonical: name)?.matches(certificateName: $0) == true
                    }
            }
            var lineage = site(
                name, at: policy?.place ?? apps.place, reuses: policy?[option]?.text == "true",
                window: policy?[windowOption]?.text)
            let issuers = policy?["issuers"]?.list?.compactMap {
                $0["ca"]?.text
                    ?? ["acme": "letsencrypt", "zerossl": "zerossl"][$0["module"]?.text ?? ""].flatMap(acmeDirectory)
            }
            lineage = lineage.ordering(from: issuers ?? usualDirectories(withMail: false))
            lineage.fix =
                "Set \(option) to true in the automation policy for \(name). Only Caddy 2.8 and later take it: 2.6 keeps the key by itself, and 2.7 cannot."
            return lineage
        }
    }

    static func usualDirectories(withMail: Bool) -> [String] {
        (["letsencrypt"] + (withMail ? ["zerossl"] : [])).compactMap(acmeDirectory)
    }

    /// Gives each site from a config the newest certificate in storage for its name.
    static func joining(_ lineages: [Lineage], on machine: Machine) -> [Lineage] {
        let sites = lineages.filter { $0.client == Caddy.name && $0.leaf == nil }
        guard !sites.isEmpty else { return lineages }
        let version = packagedVersion(on: machine)
        var stored = lineages
        var skipped = [String]()
        for folder in storage(on: machine) {
            do { stored += try self.lineages(inFolder: folder, on: machine) ?? [] } catch { skipped.append(folder) }
        }
        return lineages.compactMap { lineage in
            guard lineage.client == Caddy.name else { return lineage }
            guard lineage.leaf == nil else { return sites.contains { $0.name == lineage.name } ? nil : lineage }
            let matching = stored.filter { $0.client == Caddy.name && $0.name == lineage.name }.compactMap { found in
                found.leaf.map { (found, $0.notBefore) }
            }
            var joined = lineage
            if let version, isOlder(version, than: "2.7") {
                joined.keepKey("Caddy \(version) keeps the key by itself.")
                joined.fix =
                    "Add `\(option)` when you upgrade Caddy, and skip version 2.7. This version rejects that setting."
            }
            guard let newest = matching.max(by: { $0.1 < $1.1 })?.0 else {
                joined.skipped = skipped
                return joined
            }
            joined.certificates = newest.certificates
            joined.key = newest.key
            joined.keyPath = newest.keyPath
            if joined.keepsKey { joined.keepKey(joined.reason) }
            return joined
        }
    }

    /// That of Debian's or Ubuntu's package, unless another build may run in its place.
    private static func packagedVersion(on machine: Machine) -> String? {
        guard !["/usr/local/bin/caddy", "/usr/bin/caddy.default"].map(machine.path).contains(where: Files.exists),
            let status = Files.readIfPossible(machine.path("/var/lib/dpkg/status"))?.decoded,
            let start = status.firstRange(of: "Package: caddy\nStatus: install ok installed\n")
        else { return nil }
        return status[start.upperBound...].firstMatch(of: compiledOnce(/\nVersion: (\d+\.\d+)/)).map { String($0.1) }
    }

    private static func site(_ name: String, at place: Place, reuses: Bool?, window: String? = nil) -> Lineage {
        var lineage = Lineage(client: Caddy.name, name: name, place: place)
        lineage.names = [name]
        if let part = window.flatMap(Double.init), part > 0, part < 1 { lineage.schedule = .partLeft(part) }
        lineage.fix =
            "Add `\(option)` on a line of its own in the site's `tls { }` block. Only Caddy 2.8 and later take it: 2.6 keeps the key by itself, and 2.7 cannot."
        switch reuses {
        case true: lineage.keepKey("\(option) is on.")
        case false:
            lineage.makeNewKey("From version 2.7, Caddy makes a new key at each renewal unless \(option) is on.")
        case nil: lineage.leaveOpen("Whether \(option) is on is written in a config that was not read.")
        }
        return lineage
    }
}

extension Lineage {
    /// Caddy tries each in turn, so any of several may give the next certificate.
    fileprivate func ordering(from directories: [String]) -> Lineage {
        var lineage = self
        if directories.count == 1 {
            lineage.ordering.onlyDirectory = directories[0]
        } else {
            lineage.ordering.fallbacks = directories
        }
        return lineage
    }
}
