import Model
import Support
import Verdicts

/// A cohort connects only through pins above a cross-signed root, where a device that trusts that root stops.
enum CrossSignedRootRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.flatMap { served in
            served.verdicts.having { $0.path.count > 3 }.compactMap { verdict -> Finding? in
                // A declared device's roots are known, so there is nothing to guess.
                let hasKnownRoots =
                    verdict.cohort.device != nil
                    && verdict.result.path.last.flatMap { served.chain.deviceRoots[$0] } != nil
                guard !hasKnownRoots, verdict.outcome == .connects, verdict.result.pinned,
                    verdict.release.status != .retired,
                    let root = verdict.result.path.dropFirst(2).dropLast().first(where: { candidate in
                        mayBeRoot(candidate, in: served.chain)
                            && refuses(verdict.cohort, served.chain, trusting: candidate, at: endpoint)
                    })
                else { return nil }
                return Finding(
                    .pathDependent, endpoint: endpoint.name, addresses: served.addresses, release: verdict.release,
                    place: verdict.result.place, subject: root.pin.base64, cause: root.pin.base64,
                    .refusal(.underCrossSigned(root: root)))
            }
        }
    }

    private static func mayBeRoot(_ certificate: Certificate, in chain: Chain) -> Bool {
        !certificate.traits.contains(.constrained) || certificate.label.lowercased().contains("root")
            || chain.signers.keys.contains { $0.isSelfSigned && $0.pin == certificate.pin }
    }

    /// Judges the chain as a device sees it that also holds a self-signed twin of `crossSigned`.
    private static func refuses(
        _ cohort: Cohort, _ chain: Chain, trusting crossSigned: Certificate, at endpoint: JudgedEndpoint
    ) -> Bool {
        let twin = Certificate(
            der: [], fingerprint: crossSigned.pin, names: crossSigned.names, key: crossSigned.key,
            notBefore: crossSigned.notBefore, notAfter: crossSigned.notAfter,
            traits: crossSigned.traits.union(.selfSigned))
        let shorter = chain.paths.compactMap { path in
            path.certificates.firstIndex(of: crossSigned).map {
                Path(path.certificates[..<$0] + [twin], defect: path.defect)
            }
        }
        let seen = Chain(
            served: chain.served, signers: chain.signers.mapValues { $0.contains(crossSigned) ? $0 + [twin] : $0 },
            systemRoots: chain.systemRoots, paths: chain.paths + shorter.distinct, isExhaustive: chain.isExhaustive,
            deviceRoots: chain.deviceRoots)
        return cohort.verdict(host: endpoint.host, chain: seen, at: endpoint.time, trusting: [twin]).refusesKey
    }
}
