import OSSupport
import PinCore

/// Finds the lineages in files and folders, whichever client they belong to.
package struct LineageFinder {
    private static var clients: [any ClientFiles.Type] {
        [Certbot.self, AcmeSh.self, Traefik.self, CertManager.self, Caddy.self, Lego.self, Dehydrated.self]
    }

    private let machine: Machine
    /// Files that could not be read. The other lineages are still found.
    package var errors: [InputError] { machine.errors.withLock { $0.distinct } }

    /// Any of `paths` that is a crontab, a unit or a script adds to the machine's own scheduled commands.
    package init(environment: [String: String], paths: [String] = []) {
        machine = Machine(environment: environment, schedules: paths)
    }

    /// The lineages in the clients' usual places.
    package func usual() -> [Lineage] {
        let places = LineageFinder.clients.flatMap { $0.usualPlaces(on: machine) }.distinct.filter(Files.exists)
        let closed = places.compactMap(Files.closedFolder(above:)).distinct
        machine.errors.withLock { errors in
            errors += closed.map {
                InputError(
                    file: $0, "is closed to this user, and may hold an ACME client's files; run as root, or give a PATH"
                )
            }
        }
        return combined(
            places.filter { Files.closedFolder(above: $0) == nil }.flatMap { place in
                machine.attempt { try search(place, depth: 0) } ?? []
            })
    }

    package func lineages(at paths: [String]) -> [Lineage] {
        combined(
            paths.flatMap { path in
                machine.attempt {
                    let before = errors.count
                    guard let found = try search(path, depth: 0),
                        !found.isEmpty || errors.count > before || machine.schedules(path)
                    else {
                        throw InputError(
                            file: path,
                            "holds no certificate of certbot, acme.sh, lego, dehydrated, Caddy, Traefik or cert-manager"
                        )
                    }
                    return found
                } ?? []
            })
    }

    private func search(_ path: String, depth: Int) throws -> [Lineage]? {
        guard Files.isFolder(path) else {
            let file = try Files.read(path, mayBeEmpty: depth > 0)
            for client in LineageFinder.clients {
                if let found = try client.lineages(in: file, on: machine) { return found.map { $0.found(at: path) } }
            }
            return machine.schedules(path) ? [] : nil
        }
        try Files.requireListable(path)
        for client in LineageFinder.clients {
            if let found = try client.lineages(inFolder: path, on: machine) { return found.map { $0.found(at: path) } }
        }
        let endings = [".conf", ".json", ".yaml", ".yml", "Caddyfile"]
        return Files.names(in: path).filter { $0 != ".git" }.map(path.joining)
            .filter { Files.isFolder($0) ? depth < 3 : endings.contains(where: $0.hasSuffix) }
            .flatMap { child in machine.attempt { try search(child, depth: depth + 1) } ?? [] }
    }

    private func combined(_ lineages: [Lineage]) -> [Lineage] {
        Caddy.joiningStorage(lineages, on: machine)
            .grouped { [$0.client, $0.name, $0.leaf?.fingerprint.base64 ?? $0.place.description] }.map { same in
                var lineage = same[0]
                lineage.bypasses += machine.serversReading(lineage.livePaths)
                if !lineage.livePaths.isEmpty { lineage.skipped += machine.skippedServerConfigs }
                return lineage
            }
    }
}

extension Lineage {
    fileprivate func found(at path: String) -> Lineage {
        var lineage = self
        if origin.isEmpty { lineage.origin = path }
        return lineage
    }
}
