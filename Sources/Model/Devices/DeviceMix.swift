import Support

extension [DeviceShare] {
    /// The devices of each of an app's live releases, given these for the whole app, and for each release its share and
    /// the devices that it runs on.
    ///
    /// From the oldest version up, each version's users are spread over the releases that run on it, in proportion to
    /// the users that those have left. A version that has users, and on which no release runs, is given to those that
    /// come nearest.
    package func spread(over releases: [(share: Double?, devices: [DeviceShare])]) -> [[DeviceShare]] {
        let versions = inOrder
        let takers = versions.map { entry -> [Int] in
            let running = releases.indices.filter { releases[$0].devices.contains { $0.device == entry.device } }
            guard running.isEmpty, entry.share ?? 0 > 0, let device = entry.device else { return running }
            let oldest = releases.map {
                $0.devices.compactMap(\.device).filter { $0.platform == device.platform }.min()
            }
            return releases.indices.filter { oldest[$0] != nil && oldest[$0] == oldest.compactMap(\.self).min() }
        }
        let shares = releases.compactMap(\.share)
        guard
            takers.contains(where: { $0.count < releases.count })
                || releases.contains(where: { $0.devices.count < count }),
            allSatisfy({ $0.share != nil })
        else { return releases.map(\.devices) }
        // With a release's share unknown, so is the part of each version that is on it.
        var left = shares.count == releases.count ? shares : releases.map { _ in 0 }
        var mixes: [[(device: Device?, users: Double?)]] = releases.map { _ in [] }
        for (entry, own) in zip(versions, takers) {
            let room = own.map { left[$0] }.reduce(0, +)
            let users = entry.share ?? 0
            for index in own {
                let taken = room > 0 ? left[index] * Swift.min(1, users / room) : 0
                left[index] -= taken
                // A share that only works out as zero is unknown, so that no lockout is accepted on an estimate.
                mixes[index].append((entry.device, taken > 1e-9 || users == 0 ? taken : nil))
            }
        }
        return mixes.map { mix in
            let total = mix.compactMap(\.users).reduce(0, +)
            return mix.map { DeviceShare($0.device, share: total > 0 ? $0.users.map { $0 / total * 100 } : nil) }
        }
    }
}
