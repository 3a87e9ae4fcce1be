/// The private key beside a candidate is not the leaf's, so no server could use the pair.
package func keyMismatch(leaf: Certificate, key: KeyFile) -> Finding? {
    guard key.key.pin != leaf.pin else { return nil }
    return Finding(
        .keyMismatch, place: Place(key.path), subject: leaf.pin.base64,
        "The key in \(key.path) does not belong to the certificate for \(leaf.label).",
        detail: "The key's pin is \(key.key.pin), and the certificate's is \(leaf.pin).",
        fix: "Deploy the key that the certificate was issued for.")
}

extension Fleet {
    /// Where a wildcard name meets only a wildcard pin, this label stands for all the hosts that both match.
    package static let standInLabel: String = "any-host"

    /// The hosts that a certificate's `names` cover and some release pins: those spelt out by the apps, by `known`
    /// and by the names themselves.
    package func pinnedHosts(named names: [String], known: [Host]) -> [Host] {
        func isConcerned(_ host: Host) -> Bool { names.contains(where: host.matches(certificateName:)) && pins(host) }
        func rules(_ host: Host) -> [[HostPattern]] { releases.map { $0.policies(for: host).map(\.pattern) } }
        let hosts = (known + exactHosts + names.compactMap(Host.init(canonical:))).distinct.filter(isConcerned)
        let standIns = names.compactMap { $0.removingPrefix("*") }.compactMap {
            Host(canonical: Fleet.standInLabel + $0)
        }
        return hosts
            + standIns.filter { standIn in isConcerned(standIn) && !hosts.contains { rules($0) == rules(standIn) } }
    }

    /// Pinned hosts that the replaced certificate covers and its successor does not.
    package func droppedNames(from old: Certificate, to new: Certificate, known: [Host]) -> [Finding] {
        pinnedHosts(named: old.hostNames, known: known).filter { !new.covers($0) }.map { host in
            let users = releases.filter { $0.constrains(host) }.map(\.audience)
            return Finding(
                .nameDropped, severity: users.allSatisfy { $0.status == .retired } ? .info : .critical,
                endpoint: HostPort(host), "The new certificate no longer covers \(host).",
                detail: "It is pinned by \(ReleaseInfo.title(of: users)).",
                fix: "Order the certificate again with that name.")
        }
    }
}
