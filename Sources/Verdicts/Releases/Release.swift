import FoundationEssentials
import Model
import Support

/// One build of an app, with the pins that it ships. A class, because every verdict refers to one.
package final class Release: Sendable {
    package let info: ReleaseInfo
    /// Never empty. All of them must accept a chain.
    package let sources: [PinSource]
    package let packages: [CompiledCode]
    package let roots: Roots
    package let devices: DeviceSettings
    /// The phones' systems that its builds and its clients are for.
    package let ownPlatforms: [Platform]
    /// With those of its declared devices. Empty unless it is known to be a phone app.
    package let platforms: [Platform]
    /// Percent of the app's users that may be refused.
    package let tolerate: Double
    /// It is upcoming, or its app's newest.
    package let canStillChange: Bool
    /// Files that were given for their pins, and declare none.
    package let filesWithoutPins: [String]
    /// There are such files, and the config does not say that they are meant so.
    package let hasLostPins: Bool

    package init(
        info: ReleaseInfo, sources: [PinSource], packages: [CompiledCode] = [], roots: Roots,
        devices: DeviceSettings = DeviceSettings(), tolerate: Double = 0,
        canStillChange: Bool = true,
        isMeantUnpinned: Bool = false
    ) {
        self.info = info
        self.sources = sources
        self.packages = packages
        self.roots = roots
        var known = devices
        known.builds = (devices.builds + sources.compactMap(\.draft.build)).joined
        self.devices = known
        ownPlatforms = (devices.builds.map(\.platform) + sources.compactMap(\.client.rules.platform)).distinct
        platforms = (ownPlatforms + devices.declared.compactMap(\.device?.platform)).distinct
        self.tolerate = tolerate
        self.canStillChange = canStillChange
        // A config that only sets cleartext rules is no fault beside a package or tree that pins elsewhere.
        let pinsSomewhere = sources.contains { $0.constrainsAnything || $0.blindSpot != nil }
        filesWithoutPins = sources.grouped(by: \.file).filter { file in
            let setsOtherRules = !file[0].policies.isEmpty || file[0].baseAnchors != nil
            return file.allSatisfy(\.pinsNothing) && file[0].origin != .devicesOnly
                && !(setsOtherRules && pinsSomewhere)
        }
        .map { $0[0].file }
        hasLostPins = !filesWithoutPins.isEmpty && !isMeantUnpinned
    }

    /// Stands for any app that pins nothing.
    package static func unpinned(on devices: [Device], roots: Roots) -> Release {
        Release(
            info: ReleaseInfo(app: "any app", version: ReleaseInfo.soleVersion),
            sources: [.devicesOnly(file: "--device")], roots: roots, canStillChange: false
        ).on(devices.map { DeviceShare($0) }, isSelection: true)
    }

    /// The same release on other devices.
    package func on(_ declared: [DeviceShare], isSelection: Bool = false) -> Release {
        var other = devices
        other.declared = declared
        other.isSelection = isSelection ? true : nil
        return with(other)
    }

    /// Unchanged if `types` is empty.
    package func negotiating(_ types: [KeyTypeName]) -> Release {
        types.isEmpty
            ? self : with(DeviceSettings(builds: devices.builds, declared: devices.declared, negotiates: types))
    }

    private func with(_ other: DeviceSettings) -> Release {
        Release(
            info: info, sources: sources, packages: packages, roots: roots, devices: other, tolerate: tolerate,
            canStillChange: canStillChange, isMeantUnpinned: !hasLostPins)
    }

    /// Nil if its pins come from an app's files or from the config.
    package var origin: SourceDraft.Origin? { sources[0].origin }
    /// Its pins were given with `--pin`, to try a key. Nobody ships them.
    package var isFromPinFlag: Bool { origin == .pinFlag }
    /// Advice warns only while the release can still be changed.
    package var adviceSeverity: Severity { canStillChange ? .warning : .info }

    /// The hosts that its policies spell out.
    package var exactHosts: [Host] {
        sources.flatMap(\.policies).filter(\.constrains).compactMap(\.pattern.exactHost)
    }

    /// Those hosts, and the ones under its patterns that its files spell out.
    package var namedEndpoints: [HostPort] {
        sources.flatMap(\.policies).filter(\.constrains).compactMap { policy in
            policy.pattern.exactHost.map { HostPort($0, port: policy.port ?? HostPort.httpsPort) }
        } + sources.flatMap { $0.draft.namedHosts ?? [] }
    }

    /// Nothing tells what it pins, for any host.
    package var hasUnknownPins: Bool {
        hasLostPins || sources.contains { $0.unreadable != nil || $0.crash != nil }
    }

    /// It may pin hosts that its files do not name.
    package var mayPinUnnamedHosts: Bool { hasUnknownPins || sources.contains { $0.blindSpot != nil } }

    package func hasUnknownPins(for host: Host) -> Bool {
        hasUnknownPins || sources.contains { $0.blindSpot != nil && $0.policies(for: host).isEmpty }
    }

    package func policies(for host: Host) -> [Policy] { sources.flatMap { $0.policies(for: host) } }

    /// Those whose pins take the place of ordinary validation.
    package func policiesWithoutValidation(for host: Host) -> [Policy] {
        policies(for: host).filter { $0.replacesValidation == true }
    }

    /// The sources that a device applies. Never empty: one that does not apply leaves the system's own validation.
    func sources(on device: DeviceLimits) -> [PinSource] {
        let applied = sources.filter { source in
            let isPlatforms =
                (source.client == .android || source.client == .apple) && source.draft.isBackported != true
            return source.client.rules.platform ?? device.platform == device.platform
                && (device.appliesPlatformPins || !isPlatforms)
        }
        return applied.isEmpty
            ? [SourceDraft(file: sources[0].file, client: device.platform == .android ? .android : .apple).finish()]
            : applied
    }

    /// Whether it has pins or restricting anchors for `host`, enforced or not.
    package func constrains(_ host: Host) -> Bool {
        sources.contains { source in
            let policies = source.policies(for: host)
            return policies.isEmpty ? source.baseAnchors?.restricts == true : policies.contains(where: \.constrains)
        }
    }

    /// The pins that it enforces for `host` at `time`.
    package func pins(for host: Host, at time: Date) -> [DeclaredPin] {
        sources.flatMap { $0.currentPolicies(for: host, at: time) }.filter(\.isEnforced).flatMap(\.pins)
    }
}

extension Release {
    /// One for each file that should declare pins, and does not.
    package var missingPins: [SourceProblem] {
        filesWithoutPins.map { file in
            SourceProblem(
                .pinsMissing, at: Place(file), "\(file) declares no pin and no restricting anchor.",
                fix:
                    "Point pinwatch at the file that holds the pins, or restore them if the build lost them. If the release is meant to pin nothing, waive this finding with its `app`."
            )
        }
    }
}
