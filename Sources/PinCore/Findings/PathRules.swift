extension JudgedEndpoint {
    /// Verdicts that are open because the path is. Those left open by a file are that file's finding.
    var undecided: [Finding] {
        sightings.flatMap { sighting in
            let doubts = sighting.verdicts.map { ($0.audience, $0.result) }.filter { $1.reason == .pathDependent }
            let general = sighting.fault.flatMap { $0.reason == .pathDependent && doubts.isEmpty ? $0 : nil }
            return (general.map { [(ReleaseInfo?.none, $0)] } ?? doubts).map { audience, result in
                Finding(
                    .pathDependent, endpoint: endpoint.name, addresses: sighting.addresses, audience: audience,
                    place: result.place, subject: "undecided", cause: result.detail,
                    "Whether \(audience?.title ?? "a client") connects to \(endpoint.name.label) depends on the path.",
                    detail: result.detail, fix: "Serve one path only, or pin a key that lies on every path.")
            }
        }
        .merged
    }

    /// A release connects only through pins above a cross-signed root, where a device that trusts that root stops.
    var crossSignedRoots: [Finding] {
        sightings.flatMap { sighting in
            zip(fleet.releases, sighting.verdicts).compactMap { release, verdict -> Finding? in
                guard verdict.outcome == .connects, verdict.result.pinned, release.audience.status != .retired,
                    let root = verdict.result.path.dropFirst(2).dropLast().first(where: { candidate in
                        mayBeRoot(candidate, in: sighting.chain)
                            && refuses(release, sighting.chain, trusting: candidate)
                    })
                else { return nil }
                return Finding(
                    .pathDependent, endpoint: endpoint.name, addresses: sighting.addresses, audience: verdict.audience,
                    place: verdict.result.place, subject: root.pin.base64, cause: root.pin.base64,
                    "\(verdict.audience.title) connects to \(endpoint.name.label) with these roots, "
                        + "but not on a device that trusts \(root.label.quoted) itself.",
                    detail: "That certificate looks like a cross-signed root, and the pins lie above it.",
                    fix: "Pin \(root.pin) as well.")
            }
        }
        .merged
    }

    private func mayBeRoot(_ certificate: Certificate, in chain: Chain) -> Bool {
        !certificate.traits.contains(.constrained) || certificate.label.lowercased().contains("root")
            || chain.signers.keys.contains { $0.isSelfSigned && $0.pin == certificate.pin }
    }

    private func refuses(_ release: Release, _ chain: Chain, trusting root: Certificate) -> Bool {
        release.trusting([root.asRoot]).verdict(host: endpoint.host, chain: chain.adding(twinOf: root), at: time)
            .isLockout
    }
}

extension Certificate {
    /// A stand-in for the self-signed certificate of the same name and key.
    fileprivate var asRoot: Certificate {
        Certificate(
            der: [], fingerprint: pin, names: names, key: key, notBefore: notBefore, notAfter: notAfter,
            traits: traits.union(.selfSigned))
    }
}

extension Chain {
    /// The chain as a device sees it that also holds the self-signed twin of `crossSigned`.
    fileprivate func adding(twinOf crossSigned: Certificate) -> Chain {
        let twin = crossSigned.asRoot
        let shorter = paths.compactMap { path in
            path.certificates.firstIndex(of: crossSigned).map {
                Path(path.certificates[..<$0] + [twin], defect: path.defect)
            }
        }
        return Chain(
            served: served, signers: signers.mapValues { $0.contains(crossSigned) ? $0 + [twin] : $0 },
            systemRoots: systemRoots, paths: paths + shorter.distinct, isExhaustive: isExhaustive)
    }
}
