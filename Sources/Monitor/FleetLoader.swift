import AppPins
import Config
import OSSupport
import PKI
import PinCore

/// Turns the config's apps into releases, reading each file once however many releases name it.
struct FleetLoader {
    private struct SourceKey: Hashable {
        let path: String
        let isDebuggable: Bool
    }

    private var sources: [SourceKey: [PinSource]] = [:]
    private var stores: [[String]: Roots] = [:]
    private(set) var errors: [InputError] = []

    /// Nil if there are no files.
    mutating func roots(_ paths: [String]) throws(InputError) -> Roots? {
        guard !paths.isEmpty, stores[paths] == nil else { return stores[paths] }
        var certificates: Set<Certificate> = []
        for path in paths { certificates.formUnion(try KeyMaterial(try Files.read(path)).requireCertificates()) }
        stores[paths] = Roots(certificates: certificates, label: paths.joined(separator: ", "))
        return stores[paths]
    }

    mutating func releases(of app: AppEntry, roots defaultRoots: Roots) throws(InputError) -> [Release] {
        let newest = app.releases.filter { $0.status == .live }.map(\.version).max { isOlder($0, than: $1) }
        var releases: [Release] = []
        for entry in app.releases {
            let files = entry.files.distinct.flatMap { read(SourceKey(path: $0, isDebuggable: entry.isDebuggable)) }
            releases.append(
                Release(
                    audience: Audience(app: app.name, version: entry.version, share: entry.share, status: entry.status),
                    sources: files + entry.inline, roots: try roots(entry.caFiles) ?? defaultRoots,
                    tolerate: app.tolerate, takesAdvice: entry.status == .upcoming || entry.version == newest))
        }
        return releases
    }

    private mutating func read(_ key: SourceKey) -> [PinSource] {
        if let known = sources[key] { return known }
        do {
            sources[key] = try SourceReader.read(key.path, isDebuggable: key.isDebuggable)
        } catch {
            errors.append(error)
            sources[key] = [PinSource.unreadable(error)]
        }
        return sources[key, default: []]
    }
}
