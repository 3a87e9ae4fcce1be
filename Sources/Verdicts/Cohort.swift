import Model
import Support

/// Users who all reach the same verdict: those of one release, or of one release on one version of a system.
package struct Cohort: Hashable, Sendable {
    /// On the heap, so that a verdict holds one word for it.
    private final class Part: Sendable {
        let info: ReleaseInfo
        let device: Device?
        let states: [DeviceState]

        init(info: ReleaseInfo, device: Device?) {
            self.info = info
            self.device = device
            states = device.map(DeviceState.all) ?? []
        }
    }

    package let release: Release
    private var part: Part?

    /// All the users of `release`, judged with its roots.
    package init(_ release: Release) { self.release = release }

    /// One for each declared device, or the whole release if it has none. A device's share of the release is
    /// multiplied by the release's share of the app.
    static func declared(of release: Release) -> [Cohort] {
        let devices = release.devices.declared
        let members = devices.map { entry in
            DeviceShare(
                entry.device, share: entry.share.flatMap { own in release.info.shareOfDevices.map { $0 * own / 100 } })
        }
        let count = release.devices.isSelection == true ? nil : members.count
        return devices.isEmpty ? [Cohort(release)] : members.map { Cohort(release, on: $0, of: count) }
    }

    /// The versions that a phone app supports, for users whose devices nobody has declared.
    static func assumed(of release: Release) -> [Cohort] {
        let declared = release.devices.declared
        guard release.info.status != .retired else { return [] }
        let open = release.platforms.filter { platform in
            declared.contains { $0.device == nil }
                || release.devices.isSelection != true && !declared.contains { $0.device?.platform == platform }
        }
        let devices = open.flatMap { platform in
            let oldest = release.devices.build(for: platform)?.oldest ?? platform.usualOldest
            return oldest.map { max($0, $0.level < $0.nearestKnown.level ? $0.nearestKnown : $0).andLater } ?? []
        }
        return devices.filter { device in
            !declared.contains { $0.device?.platform == device.platform && $0.device?.level == device.level }
        }
        .map { Cohort(release, on: DeviceShare($0), of: nil) }
    }

    private init(_ release: Release, on member: DeviceShare, of count: Int?) {
        self.release = release
        part = Part(
            info: release.info.limited(to: DevicePart([member], of: count, wholeShare: release.info.share)),
            device: member.device)
    }

    package var info: ReleaseInfo { part?.info ?? release.info }
    /// Nil if it is judged with its release's roots alone.
    package var device: Device? { part?.device }
    package var states: [DeviceState] { part?.states ?? [] }

    package static func == (left: Cohort, right: Cohort) -> Bool {
        left.release === right.release
            && (left.part === right.part || (left.part == nil) == (right.part == nil) && left.device == right.device)
    }

    package func hash(into hasher: inout Hasher) {
        hasher.combine(ObjectIdentifier(release))
        hasher.combine(part?.device?.level)
    }
}

extension [Cohort] {
    /// `shop-ios 4.1 and 4.2 (20% of users)`.
    package var title: String { ReleaseInfo.title(of: map(\.info)) }

    /// Each once, in order.
    package var releases: [Release] { firstOfEachRelease.map(\.release) }

    private var firstOfEachRelease: [Cohort] {
        var firsts: [Cohort] = []
        for cohort in self where firsts.last?.release !== cohort.release { firsts.append(cohort) }
        return firsts.distinct { ObjectIdentifier($0.release) }
    }

    /// Of these cohorts, which one endpoint refuses or cannot judge, those whose loss is accepted: retired, or
    /// together within their app's `tolerate`. Devices whose shares are not known count as their whole release.
    package var accepted: Set<Cohort> {
        let roundingError = 1e-9
        // Those that are too many by themselves rule out their app, which spares the sums.
        let tooMany = firstOfEachRelease.filter {
            $0.info.status == .live
                && $0.info.share ?? $0.release.info.share ?? .infinity > $0.release.tolerate + roundingError
        }
        let ruledOut = Set(tooMany.map(\.release.info.app))
        guard !releases.allSatisfy({ $0.info.status == .live && ruledOut.contains($0.info.app) }) else { return [] }
        var accepted = Set(filter { $0.info.status == .retired })
        for app in filter({ $0.info.status == .live }).grouped(by: \.info.app) {
            let releases = app.map(\.info).joinedByRelease
            let shares = releases.compactMap { $0.share ?? $0.whole.share }
            if shares.count == releases.count, shares.reduce(0, +) <= app[0].release.tolerate + roundingError {
                accepted.formUnion(app)
            }
        }
        // A build that has not shipped is taken to get all the users of its devices.
        for build in filter({ $0.info.status == .upcoming }).grouped(by: { ObjectIdentifier($0.release) }) {
            let devices = Set(build.map(\.device))
            let declared = build[0].release.devices.declared
            let shares = declared.filter { devices.contains($0.device) }.compactMap(\.share)
            if build.allSatisfy({ $0.info.part != nil }), shares.count == devices.count, devices.count < declared.count,
                shares.reduce(0, +) <= build[0].release.tolerate + roundingError
            {
                accepted.formUnion(build)
            }
        }
        return accepted
    }

    /// Those whose loss is not `accepted`, in order.
    package var unaccepted: [Cohort] {
        let tolerated = accepted
        return tolerated.isEmpty ? self : filter { !tolerated.contains($0) }
    }
}
