import AppPins
import Config
import Model
import Support
import Verdicts

extension CatalogLoader {
    /// `release` on those devices of `entry` that it can run on. An app's list is for all its releases, so with
    /// `isAppWide` the versions that are too old for this one are left out too.
    mutating func placing(_ release: Release, on entry: DevicesEntry, isAppWide: Bool) -> Release {
        do throws(InputError) {
            let platforms = release.ownPlatforms
            let all = try shares(of: entry, on: platforms.count == 1 ? platforms[0] : nil)
            let fitting = all.keeping { platforms.isEmpty || platforms.contains($0.platform) }
            guard !fitting.isEmpty else {
                throw InputError(
                    entry.place,
                    "`devices` has no version of \(listed(platforms.map(\.title), joiner: "or")), which \(release.info.name) is for"
                )
            }
            let installable = fitting.keeping {
                $0.level >= release.devices.build(for: $0.platform)?.oldest?.level ?? 0
            }
            return release.on(isAppWide && !installable.isEmpty ? installable : fitting)
        } catch {
            // With its devices not known, neither are its verdicts.
            settings.hasUnknownDevices = true
            return Release(
                info: release.info, sources: release.sources + unknownRelease(error, of: "devices").sources,
                packages: release.packages, roots: release.roots, devices: release.devices)
        }
    }

    /// The users of a version that is too old for some releases are all on the others. Those at `own` have devices of
    /// their own.
    mutating func fitting(_ releases: [Release], to entry: DevicesEntry, except own: Set<Int>) -> [Release] {
        let live = releases.indices.filter { releases[$0].info.status == .live }
        let platforms = releases.flatMap(\.ownPlatforms).distinct
        // `placing` has reported a table that cannot be read.
        let all: [DeviceShare]
        do { all = try shares(of: entry, on: platforms.count == 1 ? platforms[0] : nil) } catch { return releases }
        let isPlaced = { (index: Int) in !own.contains(index) && !releases[index].devices.declared.isEmpty }
        let offered = live.map { index in
            (
                share: releases[index].info.share ?? (live.count == 1 ? 100 : nil),
                devices: isPlaced(index) ? releases[index].devices.declared : all
            )
        }
        let mixes = all.keeping { platforms.isEmpty || platforms.contains($0.platform) }.spread(over: offered)
        var fitted = releases
        for (index, mix) in zip(live, mixes) where isPlaced(index) { fitted[index] = releases[index].on(mix) }
        return fitted
    }

    private mutating func shares(of entry: DevicesEntry, on platform: Platform?) throws(InputError) -> [DeviceShare] {
        switch entry.source {
        case .listed(let shares): shares
        case .table(let table): try self.table(table).devices(on: platform, file: table.path)
        }
    }
}

extension Release {
    /// On those of the devices from `--device` that it could run on, each with the share that the config gives it.
    /// Unchanged if there are none.
    func on(flagged devices: [Device]) -> Release {
        let clients = Set(sources.map(\.client))
        let matching = devices.filter { device in
            guard platforms.isEmpty else { return platforms.contains(device.platform) }
            return clients != [.curl]
                && (device.platform == .android || clients.isDisjoint(with: [.okHttp, .okHttpLegacy]))
        }
        guard !matching.isEmpty else { return self }
        return on(
            matching.map { device in self.devices.declared.first { $0.device == device } ?? DeviceShare(device) },
            isSelection: true)
    }
}
