import AppPins
import Config
import FoundationEssentials
import OSSupport
import PKI
import PinCore

/// Turns the config's apps into releases, reading each file once however many releases name it.
struct FleetLoader {
    /// A shared file of pins is stale after this long: shares have moved, and releases may be missing.
    private static let shelfLife: Double = 30 * .day

    private var contents: [SourceReader: AppContents] = [:]
    private var stores: [[String]: Roots] = [:]
    private(set) var errors: [InputError] = []
    /// Saved files that are stale, and packages that are debuggable.
    private(set) var notices: [Finding] = []

    /// Nil if there are no files.
    mutating func roots(_ paths: [String]) throws(InputError) -> Roots? {
        guard !paths.isEmpty, stores[paths] == nil else { return stores[paths] }
        var certificates: Set<Certificate> = []
        for path in paths { certificates.formUnion(try KeyMaterial(try Files.read(path)).requireCertificates()) }
        stores[paths] = Roots(certificates: certificates, label: paths.joined(separator: ", "))
        return stores[paths]
    }

    mutating func releases(of app: AppEntry, roots defaultRoots: Roots, at time: Date) throws(InputError) -> [Release] {
        var releases: [Release] = []
        for entry in app.releases {
            let files = entry.files.distinct.map {
                read(SourceReader($0, isDebuggable: entry.isDebuggable, flavor: entry.flavor))
            }
            let version = entry.version ?? files.lazy.compactMap(\.version).first ?? ReleaseInfo.soleVersion
            let audience = ReleaseInfo(app: app.name, version: version, share: entry.share, status: entry.status)
            guard !releases.contains(where: { $0.audience.version == version }) else {
                throw InputError(
                    file: entry.files.first ?? app.name,
                    "is a second release \(version.quoted) of \(app.name); give each its `version`")
            }
            releases.append(
                Release(
                    audience: audience, sources: FleetLoader.joined(files.flatMap(\.sources) + entry.inline),
                    roots: try roots(entry.caFiles) ?? defaultRoots))
            for (path, file) in zip(entry.files.distinct, files) where file.isDebuggable {
                notices.append(
                    Finding(
                        .pinningBypassed, audience: audience, place: Place(path), subject: "debuggable",
                        "\(path) is debuggable, so its debug-overrides apply.", fix: "Ship a release build."))
            }
        }
        let listed = Set(releases.map(\.audience.version))
        releases += try saved(app.savedFiles, roots: defaultRoots, at: time).filter {
            !listed.contains($0.audience.version)
        }.grouped(by: \.audience.version).map { $0[$0.count - 1] }
        if let path = app.adoption { releases = try adopt(releases, from: path, roots: defaultRoots) }
        return FleetLoader.finished(releases, name: app.name, tolerate: app.tolerate)
    }

    /// The releases in the saved files that `patterns` match.
    mutating func saved(_ patterns: [String], roots defaultRoots: Roots, at time: Date) throws(InputError) -> [Release]
    {
        var releases: [Release] = []
        for pattern in patterns {
            let paths = try Files.matching(pattern)
            guard !paths.isEmpty else { throw InputError(file: pattern, "matches no file") }
            for path in paths {
                guard let file = try SavedPins(try Files.read(path)) else {
                    throw InputError(file: path, "was not written by `pinwatch inspect --save`")
                }
                if file.isWholeConfig, let date = Date(iso: file.saved),
                    time.timeIntervalSince(date) > FleetLoader.shelfLife
                {
                    notices.append(
                        Finding(
                            .pinsStale, place: Place(path), subject: path,
                            "\(path) was saved on \(date.day), and may lack newer releases and shares.",
                            fix: "Save it again with `pinwatch inspect --save`."))
                }
                for entry in file.releases {
                    let own = try entry.roots.map { der throws(InputError) in
                        try KeyMaterial(InputFile(name: path, bytes: Array(der))).certificates
                    }.flatMap(\.self)
                    let roots =
                        own.isEmpty
                        ? defaultRoots
                        : Roots(certificates: Set(own), label: "the roots saved for \(entry.audience.name)")
                    releases.append(
                        Release(
                            audience: entry.audience, sources: entry.pinSources, roots: roots, tolerate: entry.tolerate)
                    )
                }
            }
        }
        return releases
    }

    /// Names the app's releases, and marks those that can still take advice.
    static func finished(_ releases: [Release], name: String, tolerate: Double) -> [Release] {
        let newest = releases.filter { $0.audience.status == .live && $0.sources[0].unreadable == nil }.map(
            \.audience.version
        ).max { isOlder($0, than: $1) }
        return releases.map { release in
            let own = release.audience
            return Release(
                audience: ReleaseInfo(app: name, version: own.version, share: own.share, status: own.status),
                sources: release.sources, roots: release.roots,
                tolerate: tolerate, canStillChange: own.status == .upcoming || own.version == newest)
        }
    }

    /// Users on versions whose pins nobody has given become one release, of which nothing is known.
    private func adopt(_ releases: [Release], from path: String, roots: Roots) throws(InputError) -> [Release] {
        let shares = try adoptionShares(in: try Files.read(path))
        var adopted = releases.map { release in
            let own = release.audience
            let share = shares.first { $0.version == own.version }?.share ?? own.share
            return Release(
                audience: ReleaseInfo(app: own.app, version: own.version, share: share, status: own.status),
                sources: release.sources, roots: release.roots)
        }
        let others = shares.filter { entry in
            entry.share > 0 && !releases.contains { $0.audience.version == entry.version }
        }
        guard !others.isEmpty else { return adopted }
        let source = PinSource.unreadable(
            InputError(file: path, "has users on \(listed(others.map(\.version))), for which no pins are given"))
        adopted.append(
            Release(
                audience: ReleaseInfo(app: "", version: "other versions", share: others.map(\.share).reduce(0, +)),
                sources: [source], roots: roots))
        return adopted
    }

    /// Pins found loose in compiled code are no mystery once another source of the release gives them their hosts.
    private static func joined(_ sources: [PinSource]) -> [PinSource] {
        let placed = Set(sources.filter { $0.client != .android }.flatMap(\.policies).flatMap(\.pins).map(\.pin))
        return sources.filter { $0.loosePins.isEmpty || !$0.loosePins.isSubset(of: placed) }
    }

    private mutating func read(_ reader: SourceReader) -> AppContents {
        if let known = contents[reader] { return known }
        var read = AppContents()
        do { read = try reader.read() } catch {
            errors.append(error)
            read.sources = [PinSource.unreadable(error)]
        }
        contents[reader] = read
        return read
    }
}
