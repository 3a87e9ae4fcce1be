import Model
import Support
import System

/// Finds the lineages in files and folders, whichever client they belong to.
package struct LineageFinder {
    /// The lineages that were found, and the files that could not be read.
    package struct Found: Sendable {
        package let lineages: [Lineage]
        package let errors: [InputError]
        /// Those that most likely hold no lineage.
        package let skipped: [InputError]
    }

    /// How many levels of folders are searched below a path.
    private static let deepestSearch: Int = 3

    let machine: Machine

    /// Any of `paths` that is a crontab, a unit or a script adds to the machine's own scheduled commands.
    package init(environment: [String: String], paths: [String] = []) {
        machine = Machine(environment: environment, schedules: paths)
    }

    /// The lineages in the clients' usual places.
    package func usual() -> Found {
        let places = acmeClients.flatMap { $0.usualPlaces(on: machine) }.distinct.filter(Files.exists)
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

    package func lineages(at paths: [String]) -> Found {
        combined(
            paths.flatMap { path in
                machine.attempt {
                    let before = errorCount
                    let objectsBefore = objectCount
                    guard let found = try search(path, depth: 0),
                        !found.isEmpty || errorCount > before || machine.schedules(path) || objectCount > objectsBefore
                    else {
                        throw InputError(
                            file: path,
                            "holds no certificate of \(listed(acmeClients.map { $0.name }, limit: .max, joiner: "or"))"
                        )
                    }
                    return found
                } ?? []
            })
    }

    /// The lineage that a client has called the hook for.
    package func lineage(of call: HookCall) -> Lineage? {
        lineages(at: [call.lineage].compactMap(\.self)).lineages.first { lineage in
            lineage.keyPath.map { Files.isSame($0.folder, call.key.folder) } == true
        }
    }

    private func search(_ path: String, depth: Int) throws -> [Lineage]? {
        guard Files.isFolder(path) else {
            let file = try Files.read(path, mayBeEmpty: depth > 0)
            for client in acmeClients {
                if let found = try client.lineages(in: file, on: machine) { return found.map { $0.found(at: path) } }
            }
            return machine.schedules(path) ? [] : nil
        }
        try Files.requireListable(path)
        for client in acmeClients {
            if let found = try client.lineages(inFolder: path, on: machine) { return found.map { $0.found(at: path) } }
        }
        let endings = [".conf", ".json", ".yaml", ".yml", "caddyfile"]
        return try Files.names(in: path).filter { $0 != ".git" && $0 != KeptFolder.name }.map(path.joining)
            .filter { Files.isFolder($0) ? depth < LineageFinder.deepestSearch : endings.contains(where: $0.hasEnding) }
            .flatMap { child in machine.attempt { try search(child, depth: depth + 1) } ?? [] }
    }

    private var errorCount: Int { machine.errors.withLock { $0.count } }

    private var objectCount: Int { machine.manifests.withLock { $0.count } }

    /// Takes the errors that the search has met.
    private func combined(_ found: [Lineage]) -> Found {
        let lineages = acmeClients.reduce(found) { $1.joining($0, on: machine) }
            .grouped {
                [$0.client, $0.object?.namespace, $0.name, $0.leaf?.fingerprint.base64 ?? $0.place.description]
            }.map { same in
                var lineage = same[0]
                if let actions = LineageActions(ifChangeable: lineage, finder: self) {
                    lineage.canBeChanged = true
                    lineage.guardState = actions.kept.state(of: lineage)
                    let earlier = actions.hasArchive ? [] : actions.kept.pairs().filter { $0.status != .held }
                    lineage.earlier += earlier.reversed().filter { [own = lineage.leaf] in $0.leaf != own }.map {
                        Lineage.Version(certificates: $0.certificates, key: $0.key)
                    }
                    lineage.guardState.hasPair = lineage.guardState.hasPair || actions.hasArchive
                }
                return lineage
            }
        return Found(
            lineages: lineages, errors: machine.errors.withLock { exchange(&$0, with: []) }.distinct,
            skipped: machine.skipped.withLock { exchange(&$0, with: []) }.distinct)
    }
}

extension Lineage {
    func found(at path: String) -> Lineage {
        var lineage = self
        if origin.isEmpty { lineage.origin = path }
        return lineage
    }
}
