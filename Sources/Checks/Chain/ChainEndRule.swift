import FoundationEssentials
import Model
import Support
import Verdicts

/// An intermediate, a cross-certificate or a root that some cohort needs ends before the leaf.
enum ChainEndRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.flatMap { served in
            ends(of: served, at: endpoint).flatMap { authority, losses in
                losses.map { cohort in
                    Finding(
                        .chainExpiring, severity: authority.isNearItsEnd(at: endpoint.time) ? .critical : nil,
                        endpoint: endpoint.name, addresses: served.addresses, release: cohort.info,
                        subject: authority.fingerprint.base64, cause: authority.fingerprint.base64,
                        .chain(.authorityEndsFirst(authority)))
                }
            }
        }
    }

    /// Each CA certificate that ends early, with the cohorts that connect until then and not after.
    static func ends(of served: ServedChain, at endpoint: JudgedEndpoint) -> [(
        authority: Certificate, losses: [Cohort]
    )] {
        let early = served.chain.signers.keys.filter {
            $0.notAfter < served.leaf.notAfter && !$0.hasExpired(at: endpoint.time)
        }
        guard !early.isEmpty else { return [] }
        let apps = endpoint.concernedApps
        let connecting = (served.verdicts + endpoint.assumedVerdicts(on: served)).filter {
            $0.outcome == .connects && apps.contains($0.release.app)
        }.map(
            \.cohort)
        return early.sorted { ($0.notAfter, $0.fingerprint.base64) < ($1.notAfter, $1.fingerprint.base64) }.distinct(
            by: \.notAfter
        ).compactMap { authority in
            let refused = connecting.filter { cohort in
                let before = cohort.verdict(host: endpoint.host, chain: served.chain, at: authority.notAfter)
                let after = cohort.verdict(host: endpoint.host, chain: served.chain, at: authority.notAfter + 1)
                return before.outcome == .connects
                    && (after.outcome == .refused || before.result.dissent == nil && after.result.dissent != nil)
            }
            let losses = refused.unaccepted
            return losses.isEmpty ? nil : (authority, losses)
        }
    }
}
