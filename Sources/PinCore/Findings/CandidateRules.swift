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
    /// The hosts that `leaf` covers and some release pins: those named by the apps, by `known` and by the
    /// certificate. Where a wildcard name meets only a wildcard pin, a made-up label stands for all such hosts.
    package func pinnedHosts(coveredBy leaf: Certificate, known: [Host]) -> [Host] {
        let named = (known + exactHosts + leaf.hostNames.compactMap(Host.init(canonical:))).distinct
        let hosts = named.filter { leaf.covers($0) && pins($0) }
        let standIns = leaf.names.dns.compactMap { $0.removingPrefix("*.") }.compactMap {
            Host(canonical: "any-host." + $0)
        }
        func rules(_ host: Host) -> [[HostPattern]] { releases.map { $0.policies(for: host).map(\.pattern) } }
        return hosts
            + standIns.filter { standIn in
                leaf.covers(standIn) && pins(standIn) && !hosts.contains { rules($0) == rules(standIn) }
            }
    }

    /// Pinned hosts that the replaced certificate covers and its successor does not.
    package func droppedNames(from old: Certificate, to new: Certificate, known: [Host]) -> [Finding] {
        pinnedHosts(coveredBy: old, known: known).filter { !new.covers($0) }.map { host in
            let users = releases.filter { $0.constrains(host) }.map(\.audience)
            return Finding(
                .nameDropped, severity: users.allSatisfy { $0.status == .retired } ? .info : .critical,
                endpoint: HostPort(host), "The new certificate no longer covers \(host).",
                detail: "It is pinned by \(Audience.title(of: users)).",
                fix: "Order the certificate again with that name.")
        }
    }
}
