import FoundationEssentials
import Model
import Support

/// What one chain meets on each device, whatever app runs there.
package struct DeviceSurvey: Sendable {
    package struct Row: Sendable {
        package let device: Device
        package let state: DeviceState
        package let result: ClientResult
        /// The first root on the way up that it trusts. Nil unless it connects.
        package let root: Certificate?
        /// The keys that an app could pin there.
        package let pinnable: Set<Pin>
    }

    package let chain: Chain
    /// One for each state of each device.
    package let rows: [Row]

    /// `roots` are trusted beside each device's own.
    package init(
        _ chain: Chain, on devices: [Device], server: ServerTraits = ServerTraits(), roots: Roots, at time: Date
    ) {
        let release = Release.unpinned(on: devices, roots: roots)
        self.chain = chain
        rows = devices.flatMap { device in
            DeviceState.all(of: device).map { state in
                let deviceRoots = roots.onDevice(with: state.store)
                let policy = PublicRootPolicy(
                    limits: state.limits, needsTransparency: state.limits.transparencyByDefault)
                let negotiation = Negotiation(release: release, device: state.limits, server: server).result(
                    for: chain.leaf.key.kind, at: nil)
                switch negotiation.map(Validator.Result.invalid)
                    ?? Validator(policy).validate(chain, host: nil, roots: deviceRoots, at: time)
                {
                case .invalid(let result):
                    return Row(device: device, state: state, result: result, root: nil, pinnable: [])
                case .valid(let paths):
                    let taken = Path.trustedFirst(paths, in: chain, roots: deviceRoots)
                    // Apple's own pins may lie on any valid path, and TrustKit's only on the one that is taken.
                    let onEach = taken.prefix(device.platform == .android ? 1 : .max).map { Set($0.map(\.pin)) }
                    return Row(
                        device: device, state: state, result: .notPinned,
                        root: taken.first?.first { deviceRoots.trusts($0, in: chain) },
                        pinnable: onEach.reduce(onEach.first ?? []) { $0.intersection($1) })
                }
            }
        }
    }

    /// Those that refuse the chain itself in some state, or cannot be judged.
    package var failing: [Device] { rows.filter { $0.result.outcome != .connects }.map(\.device).distinct }

    /// Those that take the chain, on a path without this key.
    package func devices(missing pin: Pin) -> [Device] {
        rows.filter { $0.root != nil && !$0.pinnable.contains(pin) }.map(\.device).distinct
    }

    /// The cross-certificate with which fewer states would fail, and the devices that still would.
    package func betterChain(roots: Roots, at time: Date) -> (cross: CrossCertificate, stillFailing: [Device])? {
        for cross in CrossCertificate.all where cross.lastDay.end > time && rows.contains(where: \.result.lacksRoot) {
            guard let longer = cross.appended(to: chain) else { continue }
            let other = DeviceSurvey(longer, on: rows.map(\.device).distinct, roots: roots, at: time)
            if other.failing.count < failing.count { return (cross, other.failing) }
        }
        return nil
    }
}
