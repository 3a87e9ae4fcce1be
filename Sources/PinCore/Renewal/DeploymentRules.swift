extension JudgedEndpoint {
    private func replacement(by lineage: Lineage) -> Replacement? {
        guard let installed = files.installed?.chain, let issued = lineage.leaf.flatMap({ files.issued[$0] }),
            issued.leaf != installed.leaf, issued.leaf.notBefore >= installed.leaf.notBefore,
            issued.leaf.sharesName(with: installed.leaf)
        else { return nil }
        let names = fleet.pinnedHosts(named: issued.leaf.hostNames, known: [endpoint.host])
        let endpoints =
            names.isEmpty ? [endpoint] : names.map { $0 == endpoint.host ? endpoint : Endpoint(HostPort($0)) }
        return Replacement(
            new: issued, old: installed, endpoints: endpoints, known: [endpoint.host], files: files, fleet: fleet,
            at: max(time, issued.leaf.notBefore))
    }

    /// The server has yet to take up a certificate that has just changed on disk.
    package var awaitsDeployment: Bool {
        guard files.isSettling else { return false }
        let onDisk =
            [files.installed?.chain.leaf].compactMap(\.self)
            + files.lineages.filter { !isHeldBack($0) }.compactMap(\.leaf)
        return onDisk.contains { lag(behind: $0) != nil }
    }

    func isHeldBack(_ lineage: Lineage) -> Bool { replacement(by: lineage)?.isHeldBack == true }

    /// Compares the client's certificate with the installed one and with what is served. It needs no state.
    func deploymentFindings(_ lineage: Lineage) -> [Finding] {
        guard let issued = lineage.leaf else { return [] }
        let live = sightings.filter {
            !$0.addresses.isEmpty
                && $0.chain.leaf.key.kind.family == (files.installed?.chain.leaf ?? issued).key.kind.family
        }
        var findings: [Finding] = []
        if let installed = files.installed, let replacement = replacement(by: lineage) {
            if let bypass = bypass(serving: issued, folder: installed.folder) { return [bypass] }
            if replacement.isHeldBack {
                let end = (live.map(\.chain.leaf.notAfter).min() ?? installed.chain.leaf.notAfter)
                return [
                    renewalBlocked(
                        endpoint.name, issued: issued, deadline: end, because: replacement.findings,
                        fix: replacement.fix(for: lineage), at: time)
                ]
            }
            if !files.isSettling {
                findings.append(
                    notDeployed(
                        endpoint.name, addresses: [], issued, "It was never installed to \(installed.folder).",
                        fix: "Run the hook again, and read its output."))
            }
        }
        let expected = files.installed?.chain.leaf ?? issued
        let stale = live.filter { $0.chain.leaf != expected && $0.chain.leaf.notBefore <= expected.notBefore }
        if !stale.isEmpty, findings.isEmpty, keyManager(of: stale[0]) == nil, !files.isSettling {
            let isSafe =
                (files.installed?.chain ?? files.issued[issued]).map { losses(HypotheticalChain($0), at: time).isEmpty }
                ?? true
            findings.append(
                notDeployed(
                    endpoint.name, addresses: stale.flatMap(\.addresses), expected,
                    "The server still has an earlier one.",
                    fix: isSafe
                        ? "Reload the server."
                        : "Do not reload the server: that would lock users out. " + fix(for: lineage)))
        }
        return findings
    }
}

extension JudgedEndpoint {
    /// The server has `issued`, which the hook did not install.
    package func bypass(serving issued: Certificate, folder: String) -> Finding? {
        let addresses = sightings.filter { $0.chain.leaf == issued }.flatMap(\.addresses)
        guard !addresses.isEmpty else { return nil }
        return Finding(
            .hookIneffective, endpoint: endpoint.name, addresses: addresses, subject: "served",
            "\(endpoint.name.label) serves a certificate that the hook did not install, so the hook protects nobody.",
            fix: "Point the server at \(folder)/fullchain.pem and \(folder)/privkey.pem.")
    }

    /// Some address does not serve `leaf`, among its one or two certificates.
    package func lag(behind leaf: Certificate) -> Finding? {
        let behind = observations.grouped(by: \.observation.address).filter { !$0.contains { $0.chain?.leaf == leaf } }
        guard !behind.isEmpty else { return nil }
        return notDeployed(
            endpoint.name, addresses: behind.compactMap { $0[0].observation.address }, leaf, "The wait for it ran out.",
            fix: "Check that the server reads the installed files, and that every node was reloaded.")
    }
}
