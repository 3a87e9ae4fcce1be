import Model
import Renewals
import Servers
import Support
import System

/// The lineages in the ACME clients' usual places, for the hosts whose config does not name them.
struct LocalLineages {
    private let byName: [String: [Lineage]]
    private let errors: [InputError]

    init(_ finder: LineageFinder, environment: [String: String]) {
        let found = finder.usual()
        let named = found.lineages.flatMap { lineage in
            var adjusted = lineage
            adjusted.isDiscovered = true
            return lineage.hostNames.map { (name: $0, lineage: adjusted) }
        }
        byName = Dictionary(grouping: named, by: \.name).mapValues { $0.map(\.lineage) }
        // Every machine has that folder, and it is closed to all but root.
        let rootsHome = ServerMachine(environment: environment).path("/root")
        errors = (found.errors + found.skipped).filter { $0.place.file != rootsHome }
    }

    var isEmpty: Bool { byName.isEmpty && errors.isEmpty }

    func lineages(of endpoint: Endpoint) -> [Lineage] {
        guard endpoint.managedBy == nil, !endpoint.isRenewedByHand else { return [] }
        let name = endpoint.host.name
        return (byName[name] ?? []) + (byName["*" + name.drop { $0 != "." }] ?? [])
    }

    /// For an endpoint that has no lineage: what could not be read, and may be its own.
    func gaps(of endpoint: Endpoint) -> [Gap] {
        guard endpoint.managedBy == nil, !endpoint.isRenewedByHand else { return [] }
        return errors.map { error in
            let path = error.place.file
            let isOwn = path.contains("/" + endpoint.host.name) && !Files.isDenied(path)
            return Gap(isOwn ? .unreadable(.renewal, error) : .lineageSkipped(error), endpoint: endpoint.name)
        }
    }
}
