/// A certificate that a Certificate Transparency log has.
package struct Issuance: Sendable {
    package let key: Pin
    package let issuerName: String
    /// Nil if the source does not tell.
    package let issuerKey: Pin?

    package init(key: Pin, issuerName: String, issuerKey: Pin?) {
        (self.key, self.issuerName, self.issuerKey) = (key, issuerName, issuerKey)
    }
}

extension JudgedEndpoint {
    /// The leaf keys that are served, on disk or planned.
    package var ownKeys: Set<Pin> {
        Set(
            sightings.map(\.chain.leaf.pin) + files.lineages.compactMap(\.leaf?.pin)
                + (files.archivedKeys + endpoint.spareKeys).map(\.key.pin))
    }

    /// What the releases would make of a logged certificate whose key is not known. Nil if no chain was seen to go by.
    package func finding(for issuance: Issuance) -> Finding? {
        guard let base = sightings.first(where: { !$0.chain.paths.isEmpty })?.chain else { return nil }
        let name = issuance.issuerName.firstMatch(of: /CN=([^,]+)/).map { String($0.1) }
        let issuer =
            issuance.issuerKey
            ?? (name == base.issuer?.names.commonName
                ? base.issuer?.pin : KnownAuthority.all.first { $0.name == name }?.pin)
        let isSibling =
            issuer != nil
            && base.issuer.flatMap { KnownAuthority.of($0.pin) }?.siblings.contains { $0.pin == issuer } == true
        var exchanged: [Pin: Pin?] = [:]
        if issuer != base.issuer?.pin {
            for certificate in base.signers.keys where certificate != base.leaf && !isSibling {
                exchanged.updateValue(nil, forKey: certificate.pin)
            }
            if let present = base.issuer { exchanged.updateValue(issuer, forKey: present.pin) }
        }
        let leaf = PublicKey(kind: base.leaf.key.kind, pin: issuance.key, sha1Pin: issuance.key)
        let all = verdicts(HypotheticalChain(base, leaf: .key(leaf), exchanging: exchanged)).filter {
            $0.result.pinned && $0.audience.status != .retired
        }
        // A log does not show the root, so under an unfamiliar issuer a pin on one may match or not.
        let isRootUnseen = issuer != base.issuer?.pin && !isSibling
        let open = all.filter { verdict in
            let pins =
                fleet.releases.first { $0.audience == verdict.audience }?.pins(for: endpoint.host, at: time) ?? []
            return verdict.outcome == .unknown
                || verdict.isLockout && isRootUnseen
                    && pins.contains { pin in
                        KnownAuthority.of(pin.pin)?.isRoot ?? base.paths.contains { $0.anchor.pin == pin.pin }
                    }
        }
        .map(\.audience)
        let refusing = all.lockedOut.filter { !open.contains($0) }
        let accepting = all.filter { $0.outcome == .connects }
        let isPinnedKey = accepting.contains { $0.result.matched.contains(issuance.key) }
        let parts = [("Refused by", refusing), ("Accepted by", accepting.map(\.audience)), ("Not known for", open)]
            .filter { !$1.isEmpty }
        var finding = Finding(
            refusing.isEmpty ? .ctUnknownKey : .ctWouldLockOut,
            severity: refusing.isEmpty && (isPinnedKey || (endpoint.managedBy != nil && open.isEmpty))
                ? .info : .warning,
            endpoint: endpoint.name, subject: issuance.key.base64, cause: issuance.key.base64,
            refusing.isEmpty
                ? "A certificate for \(endpoint.host) was issued for \(isPinnedKey ? "a pinned key" : "an unknown key that your CA pin \(open.isEmpty ? "would" : "may") accept")."
                : "A certificate for \(endpoint.host) was issued, is not yet served, and would lock out \(ReleaseInfo.title(of: refusing)).",
            detail: (["Its key is \(issuance.key), and its issuer \(issuance.issuerName.quoted)."]
                + parts.map { "\($0) \(ReleaseInfo.title(of: $1))." }).joined(separator: " "), fix: "")
        finding.fix =
            "Find out who ordered it; if it was not you, ask the CA to revoke it. Then `pinwatch ack \(finding.id)`."
        (finding.since, finding.change) = (time, Change(old: base.leaf.pin.base64, new: issuance.key.base64))
        return finding
    }
}
