import FoundationEssentials
import Model
import Support
import Verdicts

extension RenewalFix {
    /// Turning reuse on would keep the key on disk, so if that one is refused, a pinned key must come back first.
    init(for lineage: Lineage, at endpoint: JudgedEndpoint) { self = RenewalFix.best(for: lineage, at: endpoint) }

    private static func best(for lineage: Lineage, at endpoint: JudgedEndpoint) -> RenewalFix {
        guard let base = endpoint.files.newestChain(of: lineage), !base.paths.isEmpty else {
            return .setting(lineage.fix)
        }
        func losses(with key: PublicKey) -> [Cohort] { endpoint.losses(on: HypotheticalChain(base, leaf: .key(key))) }
        let present = lineage.key?.key ?? base.leaf.key
        let lost = losses(with: present)
        guard !lost.isEmpty || endpoint.catalog.hasLeaked(present.pin) else { return .setting(lineage.fix) }
        if !lost.isEmpty, lost.flatMap(endpoint.pins).allSatisfy({ $0.isWholeCertificate == true }),
            !lost.flatMap(endpoint.pins).isEmpty
        {
            return .wholeCertificatePinned
        }
        let keys = (endpoint.files.archivedKeys + endpoint.settings.backupKeys).filter {
            $0.isPrivate && !endpoint.catalog.hasLeaked($0.key.pin)
        }
        let best = keys.map { (file: $0, lost: losses(with: $0.key).count) }.min { $0.lost < $1.lost }
        guard lineage.canBeChanged else {
            return .restore(
                keyPath: best.flatMap { $0.lost < max(1, lost.count) ? $0.file.path : nil }, thenSetting: lineage.fix)
        }
        if let best, best.lost < max(1, lost.count) {
            guard endpoint.hasValidCertificate(for: best.file.key) else {
                return .order(
                    keyPath: best.file.path, command: switching(to: best.file.path, of: lineage, at: endpoint))
            }
            return .rollback(
                command: endpoint.command("rollback", of: lineage), keyPath: best.file.path, to: lineage.keyPath)
        }
        if keys.contains(where: { $0.key == present }),
            endpoint.files.installed.contains(where: { $0.chain.leaf.key == present })
        {
            return .otherIssuer
        }
        return .findKey(command: switching(to: "PINNED-KEY.pem", of: lineage, at: endpoint))
    }

    static func switching(to key: String, of lineage: Lineage?, at endpoint: JudgedEndpoint) -> String {
        endpoint.command("rotate switch", "--key", key, of: lineage)
    }
}

extension JudgedEndpoint {
    /// A command of pinwatch for this endpoint, with the flags that name this run's apps.
    package func command(_ name: String, _ flags: String..., of lineage: Lineage? = nil) -> String {
        let concerned = settings.renewals.isEmpty ? lineage ?? files.lineages.first : nil
        let origin = concerned.flatMap { $0.isDiscovered ? nil : ["--renewal", $0.origin] }
        let target = settings.startTLS.map { "\($0.rawValue)://\(self.name)" } ?? self.name.label
        return "pinwatch \(name) "
            + ([target] + flags + (origin ?? []) + catalog.settings.flags).map(\.shellWord).joined(
                separator: " ")
    }

    /// Whether `rollback` would find a certificate for `key`: one that has not run out, and has every pinned name.
    func hasValidCertificate(for key: PublicKey) -> Bool {
        let names = (chains.map(\.leaf) + files.lineages.compactMap(\.leaf)).flatMap(\.hostNames).distinct
        return files.archivedChains.map { $0[0] }.contains { leaf in
            guard leaf.key == key, revocation(of: leaf) == nil, leaf.isCurrent(at: time + Certificate.clockSkew) else {
                return false
            }
            let lacking = names.filter { !leaf.hostNames.contains($0) }
            return lacking.isEmpty || catalog.pinnedHosts(named: lacking).allSatisfy(leaf.covers)
        }
    }
}
