extension JudgedEndpoint {
    /// The chain fails ordinary validation, for everyone or for some releases.
    var invalidChains: [Finding] {
        guard sightings.contains(where: { $0.fault != nil || $0.verdicts.contains { $0.outcome == .refused } }) else {
            return []
        }
        let apps = concernedApps
        let accepted = acceptedLosses
        return sightings.flatMap { sighting -> [Finding] in
            let verdicts = sighting.verdicts.filter { apps.contains($0.audience.app) && $0.result.stage != .setUp }
            let refused = verdicts.filter { $0.outcome == .refused && $0.result.stage == .chain }
            if let fault = sighting.fault, fault.outcome == .refused, verdicts.allSatisfy({ $0.outcome == .refused }) {
                return [invalidChain(sighting, fault: fault, audience: nil, isAccepted: false)]
            }
            return refused.map {
                invalidChain(
                    sighting, fault: $0.result, audience: $0.audience, isAccepted: accepted.contains($0.audience))
            }
        }
        .merged
    }

    private func invalidChain(_ sighting: ServedChain, fault: ClientResult, audience: ReleaseInfo?, isAccepted: Bool)
        -> Finding
    {
        let fix =
            switch fault.reason {
            case .expired: "Renew the certificate with the same key, and serve the CA's current chain."
            case .notYetValid: "Serve the previous certificate until then, and check this machine's clock."
            case .wrongHost: "Serve a certificate that names this host."
            case .unsupportedKey: "Use an RSA 2048 or P-256 key that the releases pin."
            default: "Serve the full chain from a CA that these clients trust. For a private CA, pass --ca-file."
            }
        return Finding(
            isAccepted ? .lockoutAccepted : .invalidChain, endpoint: endpoint.name, addresses: sighting.addresses,
            audience: audience, subject: "\(fault.reason?.rawValue ?? "") \(sighting.chain.leaf.pin)",
            cause: fault.detail,
            "The chain for \(endpoint.name.label) is refused before any pin is looked at.", detail: fault.detail,
            fix: fix)
    }

    /// A certificate whose issuer is nowhere to be seen. Above the leaf that is more often an untrusted root,
    /// so there it counts only if some client would go and fetch the issuer.
    var incompleteChains: [Finding] {
        sightings.compactMap { sighting in
            let mayFetch = sighting.verdicts.contains { $0.outcome == .unknown && $0.result.reason == .untrusted }
            let lacksIssuer = sighting.chain.issuer == nil && sighting.chain.paths.isEmpty
            guard mayFetch || lacksIssuer, let end = sighting.chain.looseEnds.first else { return nil }
            return Finding(
                .incompleteChain, endpoint: endpoint.name, addresses: sighting.addresses, subject: end.names.issuer,
                cause: end.names.issuer,
                "The chain for \(endpoint.name.label) lacks the certificate of \(end.names.issuer.quoted).",
                detail: "Apple's systems may fetch it; Android, OkHttp and curl do not.",
                fix: "Serve the leaf with its intermediates: fullchain.pem, not cert.pem.")
        }
        .merged
    }

    var compromisedKeys: [Finding] {
        sightings.flatMap { sighting in
            sighting.path.filter { fleet.compromisedKeys.contains($0.pin) }.map { certificate in
                Finding(
                    .compromisedKey, endpoint: endpoint.name, addresses: sighting.addresses,
                    subject: certificate.pin.base64, cause: certificate.pin.base64,
                    "The chain for \(endpoint.name.label) rests on the key \(certificate.pin), which is listed as leaked.",
                    fix: "Move to a backup key that the releases pin, then revoke the certificate.")
            }
        }
        .merged
    }
}
