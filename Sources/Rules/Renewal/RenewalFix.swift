import Model
import Verdicts

/// How to make a lineage renew with a key that the releases accept.
enum RenewalFix {
    /// Turning reuse on would keep the key on disk, so if that one is refused, a pinned key must come back first.
    static func text(for lineage: Lineage, at endpoint: JudgedEndpoint) -> String {
        guard let base = endpoint.files.newestChain(of: lineage), !base.paths.isEmpty else { return lineage.fix }
        func losses(with key: PublicKey) -> Int { endpoint.losses(on: HypotheticalChain(base, leaf: .key(key))).count }
        let present = lineage.key?.key ?? base.leaf.key
        let lost = losses(with: present)
        guard lost > 0 || endpoint.fleet.hasLeaked(present.pin) else { return lineage.fix }
        let keys = (endpoint.files.archivedKeys + endpoint.settings.backupKeys).filter {
            $0.isPrivate && !endpoint.fleet.hasLeaked($0.key.pin)
        }
        let best = keys.map { (file: $0, lost: losses(with: $0.key)) }.min { $0.lost < $1.lost }
        if let best, best.lost < max(1, lost) {
            return lineage.restore?(best.file) ?? "Restore the key in \(best.file.path) first. \(lineage.fix)"
        }
        if keys.contains(where: { $0.key == present }), endpoint.files.installed?.chain.leaf.key == present {
            return
                "The key is the same, so the issuer is at fault: renew again under a CA and intermediate that the releases pin."
        }
        let placeholder = KeyFile(path: "PINNED-KEY.pem", key: present, isPrivate: true)
        return "Reusing the present key does not help. "
            + (lineage.restore?(placeholder) ?? "Restore a pinned key first.")
    }
}
