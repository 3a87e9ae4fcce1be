import Model
import Support
import Verdicts

/// With no chain to judge a new build on, its pins are held against the previous build's and the keys on file.
enum DroppedPinRule: AppRule {
    static func findings(in apps: AppFiles) -> [Finding] {
        guard let (new, old) = apps.succession else { return [] }
        let judged = Set(
            apps.served.filter { $0.chains.contains { !$0.paths.isEmpty } }.map(\.endpoint.host))
        let patterns = new.sources.flatMap(\.policies).filter(\.hasPinList).map(\.pattern).distinct
        let named = apps.catalog.settings.endpoints.map(\.host).filter(new.constrains)
        let unnamed = patterns.filter { pattern in
            !(named + judged).contains { new.policies(for: $0).contains { $0.pattern == pattern } }
        }.compactMap(\.samples.first)
        return (named + unnamed).distinct.filter { !judged.contains($0) }.flatMap { host -> [Finding] in
            let pins = new.pins(for: host, at: apps.time)
            guard let place = pins.first?.place else { return [] }
            let dropped = old.pins(for: host, at: apps.time).map(\.pin).distinct.filter {
                !pins.map(\.pin).contains($0) && !apps.catalog.hasLeaked($0)
            }
            let loss = Finding(
                .pinDropped, endpoint: HostPort(host), release: new.info, place: place,
                .release(.pinsDropped(dropped)))
            return (dropped.isEmpty ? [] : [loss])
                + apps.catalog.listedEndpoints(of: host).flatMap { unpinnedKeys(of: $0, pins: pins, release: new.info) }
        }
    }

    /// A pin that may be a CA's may let any key in, so then this is only a warning.
    private static func unpinnedKeys(of endpoint: Endpoint, pins: [DeclaredPin], release: ReleaseInfo) -> [Finding] {
        guard !pins.areAllOfAuthorities else { return [] }
        return endpoint.spareKeys.filter { !pins.hasPin(for: $0.key) }.map { file in
            let isNext = file == endpoint.nextKey
            return Finding(
                isNext ? .lockout : .backupNotPinned,
                severity: isNext && pins.allSatisfy { $0.level == .leaf } ? .critical : .warning,
                endpoint: endpoint.name, release: release,
                place: pins[0].place, subject: isNext ? Finding.plannedKeySubject : file.key.pin.base64,
                .release(.spareKeyNotPinned(file, isNext: isNext)))
        }
    }
}
