import Model
import Support
import Verdicts

/// A watched host that a release does not pin. It warns if the release pins a name that is one letter off.
enum UnpinnedHostRule: EndpointRule {
    static func findings(for endpoint: JudgedEndpoint) -> [Finding] {
        guard endpoint.pinningCohorts.count < endpoint.catalog.cohorts.count else { return [] }
        // With no chain in question, as in an audit, only a misspelling is worth telling.
        let apps = endpoint.observations.isEmpty ? [] : endpoint.concernedApps
        let pinning = Set(endpoint.pinningReleases)
        return endpoint.catalog.releases(of: apps, orNear: endpoint.host).compactMap { release, names in
            guard !pinning.contains(Cohort(release)), release.origin != .devicesOnly,
                release.info.status != .retired, !release.mayPinUnnamedHosts
            else {
                return nil
            }
            let misspelling = nearestName(to: endpoint.host, among: names)
            guard misspelling != nil || apps.contains(release.info.app) else { return nil }
            return Finding(
                .notPinned, severity: misspelling == nil ? .info : .warning, endpoint: endpoint.name,
                release: release.info,
                cause: misspelling ?? "", .pins(.notPinned(misspelling: misspelling)))
        }
    }

    /// Names that differ only in digits, as `api1` and `api2` do, are siblings and not misspellings.
    private static func nearestName(to host: Host, among pinned: [String]) -> String? {
        guard let name = nearestSpelling(of: host.name, among: pinned, within: 1) else { return nil }
        let differsInDigits = name.filter { !$0.isNumber } == host.name.filter { !$0.isNumber }
        let hasShortLabel =
            name.prefix { $0 != "." }.count < 3 && name.drop { $0 != "." } == host.name.drop { $0 != "." }
        return differsInDigits || hasShortLabel ? nil : name
    }
}
