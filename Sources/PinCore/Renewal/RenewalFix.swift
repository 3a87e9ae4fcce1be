extension JudgedEndpoint {
    /// Turning reuse on would keep the key on disk, so if that one is refused, a pinned key must come back first.
    func fix(for lineage: Lineage) -> String {
        guard let base = lineage.leaf.flatMap({ files.issued[$0] }), !base.paths.isEmpty else { return lineage.fix }
        let present = lineage.key?.key ?? base.leaf.key
        let lost = losses(HypotheticalChain(base, leaf: .key(present)), at: time)
        guard !lost.isEmpty || fleet.compromisedKeys.contains(present.pin) else { return lineage.fix }
        let keys = (files.archivedKeys + endpoint.backupKeys).filter {
            $0.isPrivate && !fleet.compromisedKeys.contains($0.key.pin)
        }
        let ranked = keys.map { (file: $0, lost: losses(HypotheticalChain(base, leaf: .key($0.key)), at: time).count) }
        guard let best = ranked.min(by: { $0.lost < $1.lost }), best.lost < max(1, lost.count) else {
            let isAboutAuthority = keys.contains { $0.key == present } && files.installed?.chain.leaf.key == present
            return isAboutAuthority
                ? "The key is the same, so the issuer is at fault: renew again under a CA and intermediate that the releases pin."
                : "Reusing the present key does not help. "
                    + (lineage.restore?(KeyFile(path: "PINNED-KEY.pem", key: present, isPrivate: true))
                        ?? "Restore a pinned key first.")
        }
        return lineage.restore?(best.file) ?? "Restore the key in \(best.file.path) first. \(lineage.fix)"
    }
}

extension Replacement {
    /// How to get past a hold.
    package func fix(for lineage: Lineage?) -> String {
        let critical = findings.filter { $0.severity == .critical }
        guard let lockout = critical.first(where: { $0.code == .lockout }) else {
            return critical.first?.fix ?? "Renew again, so that key and certificate belong together."
        }
        guard let lineage, let hit = assessments.first(where: { $0.endpoint.host.name == lockout.host }) else {
            return "Put the pinned key back in the ACME client's files, then renew with key reuse turned on."
        }
        return hit.fix(for: lineage)
    }
}
