import Model
import Support
import Verdicts

/// The CA has revoked the leaf, or its list could not be had.
enum RevokedRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        let revoked = endpoint.chains.compactMap { served in
            endpoint.revocation(of: served.leaf).map { revocation in
                let refused = (served.verdicts.having { $0.reason == .revoked } + endpoint.assumedVerdicts(on: served))
                    .filter { $0.result.reason == .revoked }.map(\.cohort).releases.map(\.info)
                return Finding(
                    .revoked, endpoint: endpoint.name, addresses: served.addresses,
                    subject: revocation.certificate.base64,
                    cause: revocation.certificate.base64,
                    .chain(.revoked(revocation, refused: refused, RevocationFix(for: served, at: endpoint))))
            }
        }
        let unknown = endpoint.evidence.revocationFailure.map { cause in
            Finding(.crlUnavailable, endpoint: endpoint.name, cause: cause, .chain(.revocationUnknown(cause: cause)))
                .reporting(Gap(.revocationUnknown(endpoint.chains.map(\.leaf.fingerprint)), endpoint: endpoint.name))
        }
        return revoked + [unknown].compactMap(\.self)
    }
}

extension RevocationFix {
    init(for served: ServedChain, at endpoint: JudgedEndpoint) {
        let leaf = served.leaf
        let lineage = endpoint.files.lineages.first { $0.canBeChanged && $0.foreignPaths == nil && $0.mayRenew(leaf) }
        let keys = lineage == nil ? [] : (endpoint.files.archivedKeys + endpoint.settings.spareKeys).filter(\.isPrivate)
        func command(_ file: KeyFile) -> String { RenewalFix.switching(to: file.path, of: lineage, at: endpoint) }
        if endpoint.revocation(of: leaf)?.reason == .keyCompromise || endpoint.catalog.hasLeaked(leaf.pin) {
            let spare = keys.first { file in
                file.key != leaf.key && !endpoint.catalog.hasLeaked(file.key.pin)
                    && endpoint.losses(on: HypotheticalChain(served.chain, leaf: .key(file.key))).isEmpty
            }
            self = .otherKey(command: spare.map(command))
        } else if let own = keys.first(where: { $0.key == leaf.key }) {
            self = .sameKey(command: command(own))
        } else {
            self = .elsewhere(
                certificateName: (leaf.hostNames.first?.replacing("*.", with: "") ?? endpoint.host.name).shellWord)
        }
    }
}
