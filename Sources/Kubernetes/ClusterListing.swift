import Config
import Model
import Renewals
import Support
import Verdicts

/// The lineages that cert-manager renews in a cluster, for the hosts that are watched or pinned.
package struct ClusterListing: Sendable {
    package let lineages: [Lineage]
    package let errors: [InputError]
    private let byName: [String: [Lineage]]

    /// It only reads, and of Secrets only those of these lineages. It blocks.
    package init(
        _ settings: ClusterSettings, for catalog: ReleaseCatalog, environment: [String: String], timeout: Double
    ) {
        let watched = Set(catalog.watchedEndpoints.flatMap { ClusterListing.names(covering: $0.host) })
        func isWanted(_ names: [String]) -> Bool {
            names.contains(where: watched.contains)
                || names.compactMap { Host(canonical: $0.replacing("*", with: ReleaseCatalog.sampleLabel)) }.contains(
                    where: catalog.pins)
        }
        do throws(InputError) {
            let api = ClusterAPI(settings, environment: environment, timeout: timeout)
            let listed = try api.objects()
            let names = CertManagerObjects(listed).secrets(forNames: isWanted)
            let secrets = try names.map(api.secret)
            var objects = CertManagerObjects(listed + secrets.compactMap(\.self))
            objects.missingSecrets = Set(zip(names, secrets).filter { $1 == nil }.map(\.0))
            let found = objects.lineages(forNames: isWanted)
            lineages = found.lineages
            errors = found.errors
        } catch {
            lineages = []
            errors = [error]
        }
        let pairs = lineages.flatMap { lineage in (lineage.hostNames + lineage.names).distinct.map { ($0, [lineage]) } }
        byName = Dictionary(pairs, uniquingKeysWith: +)
    }

    /// Nil if the config says how the endpoint is renewed. A wildcard counts only for a host with no certificate of
    /// its own.
    package func lineages(of endpoint: Endpoint) -> [Lineage]? {
        guard endpoint.renewals.isEmpty, !endpoint.isRenewedByHand, endpoint.managedBy == nil else { return nil }
        return ClusterListing.names(covering: endpoint.host).lazy.compactMap { byName[$0] }.first ?? []
    }

    private static func names(covering host: Host) -> [String] {
        [host.name] + host.parents.prefix(1).map { "*." + $0 }
    }
}
