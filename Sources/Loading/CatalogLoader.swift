import AppPins
import Config
import FoundationEssentials
import Model
import PKI
import Support
import System
import Verdicts

/// Turns the config's apps into releases, reading each file once however many releases name it. A file that cannot
/// be read is a gap, and what rests on it is a release of which nothing is known.
struct CatalogLoader {
    private var contents: [SourceReader: AppContents] = [:]
    private var namedHosts: NamedHosts = NamedHosts()
    private var stores: [[String]: Roots] = [:]
    private var tables: [TableEntry: Result<Adoption, InputError>] = [:]
    private var keys: [String: Result<KeyFile, InputError>] = [:]
    /// The gaps, and what the files tell beside the releases.
    var settings: ReleaseCatalog.Settings = ReleaseCatalog.Settings(roots: .system)
    var time: Date = .distantPast
    /// The first error in a file that is not an app's own.
    private(set) var supportFileError: InputError?

    /// Nil if there are no files.
    mutating func roots(_ paths: [String]) -> Roots? {
        guard !paths.isEmpty, stores[paths] == nil else { return stores[paths] }
        let label = paths.joined(separator: ", ")
        do throws(InputError) {
            var certificates: Set<Certificate> = []
            for path in paths { certificates.formUnion(try KeyMaterial(try Files.read(path)).requireCertificates()) }
            stores[paths] = Roots(fromFiles: certificates, label: label)
        } catch {
            note(error, in: .roots)
            stores[paths] = Roots(
                unreadable: error, label: paths.contains(where: \.looksLikeKey) ? error.place.file : label)
        }
        return stores[paths]
    }

    /// The endpoint with the keys that it names.
    mutating func endpoint(_ entry: EndpointEntry, password: String?) -> Endpoint {
        func key(_ path: String) -> KeyFile? {
            let read =
                keys[path]
                ?? Result { () throws(InputError) in try KeyMaterial(try Files.read(path), password: password).keyFile }
            keys[path] = read
            switch read {
            case .success(var file):
                file.written = Files.modified(path)
                return file
            case .failure(let error):
                note(error, in: .spareKey, at: entry.endpoint.name)
                return nil
            }
        }
        var endpoint = entry.endpoint
        endpoint.backupKeys = entry.backupKeys.compactMap(key)
        endpoint.nextKey = entry.nextKey.flatMap(key)
        return endpoint
    }

    /// The releases that the config lists come first, in its order.
    mutating func releases(of app: AppEntry) -> [Release] {
        var releases: [Release] = []
        for entry in app.releases {
            let read = release(entry, of: app, after: releases)
            releases.append(
                (entry.devices ?? app.devices).map { placing(read, on: $0, isAppWide: entry.devices == nil) } ?? read)
        }
        let listed = Set(releases.map(\.info.version))
        for read in saved(app.savedFiles).filter({ !listed.contains($0.info.version) }).grouped(by: \.info.version)
            .compactMap(\.last)
        {
            let appDevices = read.negotiating(app.negotiates)
            releases.append(app.devices.map { placing(appDevices, on: $0, isAppWide: true) } ?? appDevices)
        }
        if let table = app.adoption { releases = adopt(releases, of: app.name, from: table) }
        if let entry = app.devices {
            let withDevices = app.releases.indices.filter { app.releases[$0].devices != nil }
            releases = fitting(releases, to: entry, except: Set(withDevices))
        }
        return CatalogLoader.finished(releases, name: app.name, tolerate: app.tolerate)
    }

    /// Reads a table of users once, and notes what was read.
    mutating func table(_ entry: TableEntry) throws(InputError) -> Adoption {
        if let known = tables[entry] { return try known.get() }
        let read = Result { () throws(InputError) in try Adoption(try Files.read(entry.path), columns: entry.columns) }
        tables[entry] = read
        let table = try read.get()
        settings.adoptionFiles.append((entry.path, [table.versionColumn, table.usersColumn], table.day))
        return table
    }

    /// The releases in the saved files that `patterns` match.
    mutating func saved(_ patterns: [String]) -> [Release] {
        var releases: [Release] = []
        for pattern in patterns {
            var paths: [String] = []
            do throws(InputError) {
                paths = try Files.matching(pattern)
                guard !paths.isEmpty else { throw InputError(file: pattern, "matches no file") }
            } catch {
                releases.append(unknownRelease(error))
            }
            for path in paths {
                do { releases += try saved(in: path) } catch { releases.append(unknownRelease(error)) }
            }
        }
        return releases
    }

    mutating func releases(of centre: CentreCopy) -> [Release] {
        settings.gaps += [centre.gap].compactMap(\.self)
        let earlierError = supportFileError
        // A centre that is down must not keep a daemon from starting.
        defer { supportFileError = earlierError }
        do { return try releases(in: try centre.pins.get(), at: centre.name) } catch { return [unknownRelease(error)] }
    }

    /// Stands for the releases that a file would have told of.
    mutating func unknownRelease(_ error: InputError, of what: String = "pins", version: String? = nil) -> Release {
        note(error, in: .pins)
        let info = ReleaseInfo(app: error.place.file, version: version ?? error.place.file)
        return Release(info: info, sources: [.unreadable(error, of: what)], roots: settings.roots)
    }

    /// Names the app's releases, and marks those that can still be changed.
    static func finished(_ releases: [Release], name: String, tolerate: Double) -> [Release] {
        let known = releases.filter { $0.info.status == .live && $0.sources[0].unreadable == nil }
        let newest = known.map(\.info.version).max { isOlder($0, than: $1) }
        let liveCount = releases.count { $0.info.status == .live }
        let ordered = releases.map(\.info.version).sorted { isOlder($0, than: $1) }
        return releases.map { release in
            let named = release.info
            var info = ReleaseInfo(app: name, version: named.version, share: named.share, status: named.status)
            info.position = ordered.firstIndex(of: named.version).map {
                ReleaseInfo.Position($0, of: ordered.count, isAlone: liveCount == 1)
            }
            return Release(
                info: info,
                sources: release.sources, packages: release.packages, roots: release.roots, devices: release.devices,
                tolerate: tolerate,
                canStillChange: named.status == .upcoming || named.version == newest,
                isMeantUnpinned: !release.hasLostPins)
        }
    }

    private mutating func release(_ entry: ReleaseEntry, of owner: AppEntry, after earlier: [Release]) -> Release {
        let app = owner.name
        let paths = entry.files.distinct
        let readers = paths.map {
            SourceReader($0, isDebuggable: entry.isDebuggable, flavor: entry.flavor, ignored: entry.ignored)
        }
        let files = readers.map { read($0) }
        var version = entry.version ?? files.lazy.compactMap(\.version).first ?? ReleaseInfo.soleVersion
        let named = ReleaseInfo(app: app, version: version)
        let described = DescribedPinning(
            entry.describedPins, sources: files.flatMap(\.sources) + entry.inline, packages: files.flatMap(\.packages),
            acceptsDifference: settings.waivers.contains { $0.covers(.pinsStale, release: named, at: time) })
        var sources =
            entry.rootsOnly.map { [source(trusting: entry.caFiles, at: $0)] } ?? CatalogLoader.joined(described.sources)
        let readable = zip(readers, files).filter { !$1.sources.contains { $0.unreadable != nil } }.map(\.0)
        do { sources = try namedHosts.adding(to: sources, from: readable) } catch {
            settings.gaps.append(Gap(.unreadable(.pins, error)))
        }
        if earlier.contains(where: { $0.info.version == version }) {
            let error = InputError(
                file: paths.first ?? app, "is a second release \(version.quoted) of \(app); give each its `version`")
            // A package that cannot be read does not tell its version either, and has an error of its own.
            if !sources.contains(where: { $0.unreadable != nil }) { sources = unknownRelease(error).sources }
            version += " (\(earlier.count + 1))"
        }
        let info = ReleaseInfo(app: app, version: version, share: entry.share, status: entry.status)
        settings.debuggablePackages += zip(paths, files).filter(\.1.isDebuggable).map { ($0.0, info) }
        var releaseRoots = roots(entry.caFiles)
        releaseRoots?.isReleasesOwn = true
        let devices = DeviceSettings(
            builds: files.flatMap(\.builds), negotiates: entry.negotiates.isEmpty ? owner.negotiates : entry.negotiates)
        return Release(
            info: info, sources: sources, packages: described.packages, roots: releaseRoots ?? settings.roots,
            devices: devices)
    }

    /// Roots of its own restrict a release at every host, as anchors do.
    private mutating func source(trusting paths: [String], at place: Place) -> PinSource {
        let readRoots = roots(paths)
        if let error = readRoots?.error { return .unreadable(error) }
        var anchors = Anchors(place: place)
        anchors.bundled = Dictionary(uniqueKeysWithValues: (readRoots?.certificates ?? []).map { ($0, false) })
        var draft = SourceDraft(file: place.file, client: .generic)
        draft.baseAnchors = anchors
        return draft.finish()
    }

    private mutating func saved(in path: String) throws(InputError) -> [Release] {
        guard let file = try SavedPins(try Files.read(path)) else {
            throw InputError(file: path, "was not written by `pinwatch inspect --save`")
        }
        if file.isWholeConfig, let date = Date(iso: file.saved) { settings.savedConfigs.append((path, date)) }
        return try releases(in: file, at: path)
    }

    private mutating func releases(in file: SavedPins, at path: String) throws(InputError) -> [Release] {
        settings.compromisedKeys.formUnion(file.compromisedKeys ?? [])
        return try file.releases.map { entry throws(InputError) in
            let savedRoots = try entry.roots.map { der throws(InputError) in
                try KeyMaterial(InputFile(name: path, bytes: Array(der))).certificates
            }.flatMap(\.self)
            var roots =
                savedRoots.isEmpty
                ? settings.roots : Roots(certificates: Set(savedRoots), label: "the roots saved for \(entry.info.name)")
            roots.isReleasesOwn = !savedRoots.isEmpty
            return Release(
                info: entry.info, sources: entry.pinSources, packages: entry.packages(savedIn: path), roots: roots,
                devices: entry.devices ?? DeviceSettings(), tolerate: entry.tolerate,
                isMeantUnpinned: entry.isMeantUnpinned == true)
        }
    }

    /// Users on versions whose pins nobody has given become one release, of which nothing is known.
    private mutating func adopt(_ releases: [Release], of app: String, from entry: TableEntry) -> [Release] {
        let otherVersions = "other versions"
        let table: Adoption
        do { table = try self.table(entry) } catch {
            return releases + [unknownRelease(error, of: "shares", version: otherVersions)]
        }
        func names(of release: Release) -> [String] {
            let codes = table.hasVersionCodes ? release.packages.compactMap(\.versionCode) : []
            return codes.isEmpty ? [release.info.version] : codes
        }
        let adopted = releases.map { release in
            let named = release.info
            let rows = table.shares.filter { names(of: release).contains($0.version) }
            let share = rows.isEmpty ? named.share : rows.map(\.share).reduce(0, +)
            return Release(
                info: ReleaseInfo(app: named.app, version: named.version, share: share, status: named.status),
                sources: release.sources, packages: release.packages, roots: release.roots, devices: release.devices,
                isMeantUnpinned: !release.hasLostPins)
        }
        let known = Set(releases.flatMap(names))
        if let (from, past) = table.earlier, let to = table.day {
            let byVersion = past.map { row in
                (releases.first { names(of: $0).contains(row.version) }?.info.version ?? otherVersions, row.share)
            }
            settings.shareTrends[app] = ShareTrend(
                from: from, to: to, earlier: Dictionary(byVersion, uniquingKeysWith: +))
        }
        let others = table.shares.filter { $0.share > 0 && !known.contains($0.version) }
        guard !others.isEmpty else { return adopted }
        let error = InputError(
            file: entry.path, "has users on \(listed(others.map(\.version))), for which no pins are given")
        let info = ReleaseInfo(app: "", version: otherVersions, share: others.map(\.share).reduce(0, +))
        return adopted + [
            Release(info: info, sources: [.unreadable(error, origin: .unlistedVersions)], roots: settings.roots)
        ]
    }

    /// Drops the gap for pins found in compiled code with no host, if the app's source or the config gives their hosts.
    private static func joined(_ sources: [PinSource]) -> [PinSource] {
        sources.filter { source in
            guard !source.loosePins.isEmpty else { return true }
            let others = sources.filter {
                $0.file != source.file && [.okHttp, .okHttpLegacy, .generic].contains($0.client)
            }
            return !source.loosePins.isSubset(of: others.flatMap(\.policies).flatMap(\.pins).map(\.pin))
        }
    }

    private mutating func read(_ reader: SourceReader) -> AppContents {
        if let known = contents[reader] { return known }
        var read = AppContents()
        do { read = try reader.read() } catch {
            settings.gaps.append(Gap(.unreadable(.pins, error)))
            read.sources = [.unreadable(error)]
        }
        contents[reader] = read
        return read
    }

    private mutating func note(_ error: InputError, in input: Gap.Input, at endpoint: HostPort? = nil) {
        settings.gaps.append(Gap(.unreadable(input, error), endpoint: endpoint))
        supportFileError = supportFileError ?? error
    }
}
