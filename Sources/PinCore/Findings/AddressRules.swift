extension JudgedEndpoint {
    /// Critical if no address gave a chain; a warning if only some failed.
    var unreachable: [Finding] {
        let failed = observations.map(\.observation).filter { $0.error != nil }
        let isTotal = failed.count == observations.count
        guard !failed.isEmpty else { return [] }
        let causes = failed.grouped(by: \.error).map { group in
            let addresses = group.compactMap(\.address)
            return (addresses.isEmpty ? "" : listed(addresses) + ": ") + (group[0].error ?? "")
        }
        return [
            Finding(
                .unreachable, severity: isTotal ? .critical : .warning, endpoint: endpoint.name,
                addresses: failed.compactMap(\.address), cause: failed.compactMap(\.error).distinct.joined(),
                isTotal
                    ? "\(endpoint.name.label) gave no chain, so nobody can say who connects."
                    : "\(endpoint.name.label) was seen only in part, so some clients may be refused unseen.",
                detail: causes.joined(separator: "; ") + ".",
                fix: "Check that the server is up and speaks TLS there, and that this machine can reach it.")
        ]
    }

    var skippedAddresses: [Finding] {
        guard !skipped.isEmpty else { return [] }
        return [
            Finding(
                .addressSkipped, endpoint: endpoint.name, addresses: skipped, cause: "no route",
                "This machine has no route to \(listed(skipped)), so what is served there was not judged.",
                fix: "Run pinwatch also from a machine that has both IPv4 and IPv6.")
        ]
    }

    /// Addresses serve different keys of one type.
    var disagreeingNodes: [Finding] {
        sightings.grouped(by: \.chain.leaf.key.kind.family).compactMap { family in
            let keys = family.grouped(by: \.chain.leaf.pin)
            guard keys.count > 1, family.allSatisfy({ !$0.addresses.isEmpty }) else { return nil }
            let name = family[0].chain.leaf.key.kind.family
            let served = keys.map { "\($0[0].chain.leaf.pin) at \(listed($0.flatMap(\.addresses)))" }
            return Finding(
                .nodesDisagree, endpoint: endpoint.name, addresses: family.flatMap(\.addresses), subject: name,
                "The addresses of \(endpoint.name.label) serve \(keys.count) different \(name) keys.",
                detail: served.joined(separator: "; ") + ".", fix: "Deploy one certificate to every node.")
        }
    }
}
