import Model
import Support
import Verdicts

/// A certificate whose issuer is nowhere to be seen. Above the leaf that may be an untrusted root instead, so there it
/// counts only with a sign of an intermediate: a URL to fetch it from, or a copy in the endpoint's own files.
enum IncompleteChainRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        endpoint.chains.compactMap { served in
            let mayFetch = served.verdicts.hasResult { $0.outcome == .unknown && $0.reason == .untrusted }
            let leadsNowhere = served.chain.paths.isEmpty && endpoint.catalog.roots.error == nil
            guard mayFetch || leadsNowhere, let end = served.chain.looseEnds.first else { return nil }
            // A trusted CA has that name and did not fit, so no certificate is missing.
            guard !endpoint.catalog.allRoots.certificates.contains(where: { $0.names.subject == end.names.issuer })
            else { return nil }
            let isCertain = end == served.leaf || hasIntermediate(named: end.names.issuer, in: endpoint.files)
            guard mayFetch || isCertain || end.traits.contains(.issuerURL) else { return nil }
            return Finding(
                .incompleteChain, endpoint: endpoint.name, addresses: served.addresses, subject: end.names.issuer,
                cause: end.names.issuer,
                .chain(.incomplete(issuer: end.names.issuer, isAboveLeaf: end != served.leaf, isCertain: isCertain)))
        }
    }

    private static func hasIntermediate(named name: String, in files: EndpointFiles) -> Bool {
        let inLineages = files.lineages.flatMap { $0.certificates + $0.earlier.flatMap(\.certificates) }
        return (inLineages + files.installed.flatMap(\.chain.served)).contains {
            !$0.isSelfSigned && $0.names.subject == name
        }
    }
}
