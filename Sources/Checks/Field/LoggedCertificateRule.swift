import Model
import Support
import Verdicts

/// What the cohorts would make of a logged certificate whose key is not known.
package enum LoggedCertificateRule {
    /// Nil if no chain was seen to go by.
    package static func finding(for issuance: Issuance, at endpoint: JudgedEndpoint) -> Finding? {
        guard let base = endpoint.rootedChains.first?.chain else { return nil }
        let (hypothetical, isRootUnseen) = chain(of: issuance, like: base)
        let verdicts = endpoint.verdicts(on: hypothetical).filter {
            ($0.result.pinned || $0.isOpen) && $0.release.status != .retired
        }
        // A log does not show the root, so under an unfamiliar issuer a pin on one may match or not.
        func pinsRoot(_ cohort: Cohort) -> Bool {
            endpoint.pins(of: cohort).contains { pin in
                KnownAuthority.of(pin.pin)?.isRoot ?? base.paths.contains { $0.anchor.pin == pin.pin }
            }
        }
        let open = verdicts.filter { $0.isOpen || $0.refusesKey && isRootUnseen && pinsRoot($0.cohort) }.map(\.cohort)
        let refusing = verdicts.filter(\.refusesKey).map(\.cohort).filter { !open.contains($0) }
        let accepting = verdicts.filter { $0.outcome == .connects }
        let isPinnedKey = accepting.contains { $0.result.matched.contains(issuance.key) }
        let isExpected =
            refusing.isEmpty && open.isEmpty && (isPinnedKey || endpoint.settings.managedBy?.hasOwnKey == false)
        func users(_ cohorts: [Cohort]) -> String? { cohorts.isEmpty ? nil : cohorts.title }
        var finding = Finding(
            refusing.isEmpty ? .ctUnknownKey : .ctWouldLockOut, severity: isExpected ? .info : .warning,
            endpoint: endpoint.name,
            subject: issuance.key.base64, cause: issuance.key.base64,
            .outside(
                .logged(
                    issuance, isPinnedKey: isPinnedKey, refusing: users(refusing),
                    accepting: users(accepting.map(\.cohort)), open: users(open))))
        finding.since = endpoint.time
        finding.change = Transition(old: base.leaf.pin.base64, new: issuance.key.base64)
        return finding
    }

    /// The served chain with the logged key, and with the logged issuer if that is another.
    private static func chain(of issuance: Issuance, like base: Chain) -> (chain: HypotheticalChain, isRootUnseen: Bool)
    {
        let name = issuance.issuerName.firstMatch(of: compiledOnce(/CN=([^,]+)/)).map { String($0.1) }
        let named =
            name == base.issuer?.names.commonName
            ? base.issuer?.pin : IssuingRoute.all.flatMap(\.issuers).first { KnownAuthority.of($0)?.name == name }
        let issuer = issuance.issuerKey ?? named
        let isSibling =
            base.issuer.flatMap { KnownAuthority.of($0.pin) }?.siblings.contains { $0 == issuer } == true
        let isOther = issuer != base.issuer?.pin
        var exchanged: [Pin: Pin?] = [:]
        for certificate in base.signers.keys where isOther && !isSibling && certificate != base.leaf {
            exchanged.updateValue(nil, forKey: certificate.pin)
        }
        if isOther, let present = base.issuer { exchanged.updateValue(issuer, forKey: present.pin) }
        let leaf = PublicKey(kind: base.leaf.key.kind, pin: issuance.key, sha1Pin: issuance.key)
        return (HypotheticalChain(base, leaf: .key(leaf), exchanging: exchanged), isOther && !isSibling)
    }
}

extension LoggedCertificateRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.evidence.issuances.compactMap { finding(for: $0, at: endpoint) }
    }
}
