import Model
import Support
import Verdicts

/// How to make a lineage renew with a key that the releases accept. No command here needs the CA to leave the server
/// working.
enum RenewalFix {
    /// Turning reuse on would keep the key on disk, so if that one is refused, a pinned key must come back first.
    static func text(for lineage: Lineage, at endpoint: JudgedEndpoint) -> String {
        guard let base = endpoint.files.newestChain(of: lineage), !base.paths.isEmpty else { return lineage.fix }
        func losses(with key: PublicKey) -> [Cohort] { endpoint.losses(on: HypotheticalChain(base, leaf: .key(key))) }
        let present = lineage.key?.key ?? base.leaf.key
        let lost = losses(with: present)
        guard !lost.isEmpty || endpoint.fleet.hasLeaked(present.pin) else { return lineage.fix }
        if !lost.isEmpty, lost.flatMap(endpoint.pins).allSatisfy({ $0.isWholeCertificate == true }),
            !lost.flatMap(endpoint.pins).isEmpty
        {
            return
                "No key helps, since a whole certificate is pinned. Ship a release that pins the key, before this certificate ends."
        }
        let keys = (endpoint.files.archivedKeys + endpoint.settings.backupKeys).filter {
            $0.isPrivate && !endpoint.fleet.hasLeaked($0.key.pin)
        }
        let best = keys.map { (file: $0, lost: losses(with: $0.key).count) }.min { $0.lost < $1.lost }
        guard lineage.canBeChanged else {
            let first = best.flatMap { $0.lost < max(1, lost.count) ? "the key in \($0.file.path)" : nil }
            return "Restore \(first ?? "a pinned key") first. \(lineage.fix)"
        }
        if let best, best.lost < max(1, lost.count) {
            guard endpoint.hasValidCertificate(for: best.file.key) else {
                return
                    "Get a certificate for the key in \(best.file.path): `\(switching(to: best.file.path, of: lineage, at: endpoint))`."
            }
            return
                "Run `\(endpoint.command("rollback", of: lineage))`. It needs no CA, and puts the key from \(best.file.path) back\(lineage.keyPath.map { " as " + $0 } ?? "")."
        }
        if keys.contains(where: { $0.key == present }),
            endpoint.files.installed.contains(where: { $0.chain.leaf.key == present })
        {
            return
                "The key is the same, so the issuer is at fault: renew again under a CA and intermediate that the releases pin."
        }
        return
            "Reusing the present key does not help. Find a key that the releases pin, and run `\(switching(to: "PINNED-KEY.pem", of: lineage, at: endpoint))`."
    }

    static func switching(to key: String, of lineage: Lineage?, at endpoint: JudgedEndpoint) -> String {
        endpoint.command("rotate switch", "--key", key, of: lineage)
    }
}

extension JudgedEndpoint {
    /// A command of pinwatch for this endpoint, with the flags that name this run's apps.
    func command(_ name: String, _ flags: String..., of lineage: Lineage? = nil) -> String {
        let origin =
            settings.renewals.isEmpty ? (lineage ?? files.lineages.first).map { ["--renewal", $0.origin] } : nil
        return "pinwatch \(name) "
            + ([self.name.label] + flags + (origin ?? []) + fleet.settings.flags).map(\.shellWord).joined(
                separator: " ")
    }

    /// Whether a certificate for `key` is on disk, and has not run out.
    func hasValidCertificate(for key: PublicKey) -> Bool {
        files.archivedChains.contains { $0[0].key == key && $0[0].isCurrent(at: time) }
    }
}
