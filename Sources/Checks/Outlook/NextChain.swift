import FoundationEssentials
import Model
import Support
import Verdicts

/// A chain that may come without anybody asking.
package struct NextChain: Sendable {
    package enum Cause: Hashable, Sendable {
        /// The CA in use renews the certificate.
        case renewal
        case provider(String)
        case standby(provider: String)
        /// Nothing is known of the provider's CAs.
        case anyAuthority(provider: String)
        case otherDirectory(client: String, host: String)
        case staging(client: String, host: String)
        case fallback(client: String)
        case preferredChain(client: String, root: String)
        case rootLeaves(Pin)
    }

    package let cause: Cause
    /// The latest day to expect it. Nil for one that has no day.
    package let due: Date?
    /// The CA's name. Nil if it is not known.
    package let authority: String?
    /// The lowest root, whose key is on every device's path. Nil if it is not known.
    package let root: (pin: Pin, name: String)?
    /// Nil for one that no device trusts.
    package let chain: HypotheticalChain?

    /// It follows from the ACME client's settings, and so is no matter of chance.
    package var isOrdered: Bool {
        switch cause {
        case .otherDirectory, .staging, .preferredChain: true
        default: false
        }
    }

    package var leavingRoot: Pin? { if case .rootLeaves(let pin) = cause { pin } else { nil } }

    /// The cohorts that would not connect.
    package func refusals(at endpoint: JudgedEndpoint) -> [Verdict] {
        guard let chain else {
            let apps = endpoint.concernedApps
            return endpoint.catalog.cohorts.filter { apps.contains($0.info.app) && $0.info.status != .retired }.map {
                Verdict(
                    cohort: $0, client: $0.release.sources[0].client,
                    result: .refused(.untrusted, stage: .chain, "No device trusts a staging CA."))
            }
        }
        let all = endpoint.refusals(of: chain, at: due)
        guard leavingRoot != nil else { return all }
        // Phones keep their roots, and CAs their cross-certificates, after the root programmes have dropped them.
        let keys = Set(chain.chain(at: endpoint.time).certificates.map(\.pin))
        return all.filter { verdict in
            verdict.result.stage != .device
                || endpoint.pins(of: verdict.cohort).contains { $0.pin == leavingRoot }
                    && !endpoint.pins(of: verdict.cohort).contains { keys.contains($0.pin) }
        }
    }
}
