import FoundationEssentials
import Model
import Support
import Verdicts

/// A new build enforces no pin for a host that the one before it pinned.
enum HostUnpinnedRule: AppRule {
    /// The clients that only one platform has. In a tree with both apps, one's pins make up for none of the other's.
    private static let platforms: [[Client]] = [
        [.android, .okHttp, .okHttpLegacy], [.apple, .trustKit, .alamofire, .afNetworking],
    ]

    static func findings(in apps: AppFiles) -> [Finding] {
        let pairs =
            apps.succession.map { [($0.new, $0.old)] }
            ?? apps.catalog.releases.filter { $0.info.status == .upcoming }.compactMap { new in
                predecessor(of: new, in: apps.catalog).map { (new, $0) }
            }
        return pairs.flatMap { new, old in findings(for: new, after: old, in: apps) }
    }

    /// A build that was not wholly read may still pin the host, and has a gap of its own.
    private static func findings(for new: Release, after old: Release, in apps: AppFiles) -> [Finding] {
        guard !new.sources.contains(where: { $0.unreadable != nil || $0.crash != nil || $0.blindSpot != nil }) else {
            return []
        }
        let clientsLeftOut = exclusions(for: old)
        let namedByNew = new.sources.flatMap(\.policies).flatMap(\.pattern.samples)
        return old.sources.flatMap(\.policies).filter(\.constrains).distinct(by: \.pattern).compactMap { policy in
            func applies(to host: Host) -> Bool { old.policies(for: host).contains { $0.pattern == policy.pattern } }
            // The new build may exempt a host that the old one pinned as a subdomain.
            let lost = (policy.pattern.samples + namedByNew.filter(applies)).first { host in
                clientsLeftOut.contains {
                    old.protects(host, at: apps.time, without: $0) && !new.protects(host, at: apps.time, without: $0)
                }
            }
            guard let lost, apps.hosts?.contains(where: applies) != false else {
                return nil
            }
            var finding = Finding(
                .hostUnpinned, release: new.info, place: Place(new.sources[0].file), subject: policy.pattern.written,
                cause: "\(new.info.name) after \(old.info.name)",
                .release(
                    .unpinned(
                        policy.pattern, host: lost.isStandIn ? nil : lost, by: old.info
                    )))
            finding.host = policy.pattern.written
            return finding
        }
    }

    /// The sets of clients to leave out in turn.
    private static func exclusions(for old: Release) -> [[Client]] {
        platforms.allSatisfy { clients in old.sources.contains { clients.contains($0.client) } } ? platforms : [[]]
    }

    /// Its app's newest live release. A build that was given with --app belongs to the app that is most like it.
    private static func predecessor(of new: Release, in catalog: ReleaseCatalog) -> Release? {
        let live = catalog.releases.filter { $0.info.status == .live && $0.canStillChange && $0.origin == nil }
        guard !catalog.releases.contains(where: { $0 !== new && $0.info.app == new.info.app }) else {
            return live.first { $0.info.app == new.info.app }
        }
        guard new.info.app == new.info.version else { return nil }
        func likeness(_ old: Release) -> (Int, Int) {
            (
                Set(old.sources.map(\.client)).isDisjoint(with: new.sources.map(\.client)) ? 0 : 1,
                Set(old.exactHosts).intersection(new.exactHosts).count
            )
        }
        return live.max { likeness($0) < likeness($1) }.flatMap { likeness($0) > (0, 0) ? $0 : nil }
    }
}

extension HostPattern {
    /// Hosts that stand for all that it matches.
    package var samples: [Host] {
        let below =
            reach == .everyHost ? "\(ReleaseCatalog.sampleLabel).invalid" : "\(ReleaseCatalog.sampleLabel).\(name)"
        return [exactHost, includesSubdomains ? Host(canonical: below) : nil].compactMap(\.self)
    }
}

extension Release {
    /// Whether it enforces pins or restricting anchors for `host`, or may.
    fileprivate func protects(_ host: Host, at time: Date, without others: [Client]) -> Bool {
        sources.filter { !others.contains($0.client) }.contains { source in
            source.anchors(for: host)?.restricts == true
                || source.currentPolicies(for: host, at: time).contains(where: \.isEnforced)
        }
    }
}
