extension JudgedEndpoint {
    /// Mistakes in the pin set-up that only the served chain, or the keys on file, can show.
    package var advice: [Finding] {
        guard isPinnedBy.contains(true) else { return weakServedKeys }
        var findings = weakServedKeys + unpinnedBackups + refusedPlans
        for release in fleet.releases where !release.isFromPinFlag || !sightings.isEmpty {
            let pins = release.pins(for: endpoint.host, at: time)
            findings += pins.compactMap { wrongHash($0, in: release) }
            let keys = Set(pins.map(\.pin))
            guard release.canStillChange, !release.isFromPinFlag, keys.count > 1,
                sightings.contains(where: { keys.isSubset(of: $0.path.lazy.map(\.pin)) })
            else { continue }
            findings.append(
                Finding(
                    .noBackupPin, endpoint: endpoint.name, audience: release.audience, place: pins[0].place,
                    "Every pin for \(endpoint.host) is on the chain in use, so none is a backup.",
                    fix: "Add the pin of a key that is kept offline, or of a second CA's root."))
        }
        return findings.merged
    }

    private func wrongHash(_ pin: DeclaredPin, in release: Release) -> Finding? {
        guard pin.isWholeCertificate != true,
            let certificate = sightings.lazy.flatMap(\.path).first(where: {
                $0.fingerprint == pin.pin || $0.key.bareHash == pin.pin
            })
        else { return nil }
        let mistake =
            certificate.fingerprint == pin.pin
            ? "the fingerprint of the whole certificate"
            : "the hash of the bare key, without its SubjectPublicKeyInfo header, of"
        return Finding(
            .wrongHash, severity: release.adviceSeverity, endpoint: endpoint.name, audience: release.audience,
            place: pin.place, subject: pin.pin.base64,
            "The pin \(pin.pin) is \(mistake) \(certificate.label.quoted), so it matches nothing.",
            fix: "The right pin is \(certificate.pin).")
    }

    private var weakServedKeys: [Finding] {
        let keys =
            sightings.flatMap(\.path).map(\.key)
            + endpoint.spareKeys.map(\.key)
        return keys.filter(\.isBreakable).map { key in
            Finding(
                .weakKey, endpoint: endpoint.name, subject: key.pin.base64, cause: key.pin.base64,
                "The \(key.kind) key \(key.pin) of \(endpoint.name.label) can be broken.",
                fix: "Move to a new P-256 or RSA 2048 key, and drop this pin.")
        }
    }

    private var unpinnedBackups: [Finding] {
        guard !endpoint.backupKeys.isEmpty else { return [] }
        let pins = pinsInUse
        let pinsLeaves = pins.contains { pin in
            pin.level == .leaf || sightings.contains { $0.chain.leaf.pin == pin.pin }
        }
        return endpoint.backupKeys.filter { key in
            pinsLeaves && !pins.contains { $0.pin == key.key.pin || $0.pin == key.key.sha1Pin }
        }.map { key in
            Finding(
                .backupNotPinned, endpoint: endpoint.name, place: Place(key.path), subject: key.key.pin.base64,
                "No release pins the backup key in \(key.path), so it is no way out.",
                fix: "Add \(key.key.pin) to the next release.")
        }
    }

    /// A build that has not shipped must take the key that is planned.
    private var refusedPlans: [Finding] {
        guard let next = endpoint.nextKey, let base = sightings.first(where: { !$0.chain.paths.isEmpty })?.chain,
            base.leaf.pin != next.key.pin
        else { return [] }
        return verdicts(HypotheticalChain(base, leaf: .key(next.key))).filter {
            $0.isLockout && $0.audience.status == .upcoming
        }
        .map { verdict in
            Finding(
                .lockout, endpoint: endpoint.name, audience: verdict.audience, place: verdict.result.place,
                subject: "planned", cause: "planned",
                lockoutHeadline([verdict.audience], hosts: [endpoint.name.label], isLive: false),
                detail: "It refuses the planned key in \(next.path).",
                fix: "Add \(next.key.pin) before this build ships.")
        }
    }
}
