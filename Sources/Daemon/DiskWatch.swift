import Config
import Kubernetes
import Loading
import Model
import Support
import Surveying
import System

/// The files that the daemon's verdicts rest on, kept up to date. Its work blocks.
struct DiskWatch: Sendable {
    /// Settings such as `cli.ini` and crontabs are not watched, so everything is read again this often.
    private static let rereadPeriod: Double = 600

    private var loaded: LoadedConfig
    private let endpoints: [Endpoint]
    /// Those that have files here.
    private var local: [(index: Int, endpoint: Endpoint)] = []
    private var catalog: CatalogWatch
    private var brokenPaths: [String] = []
    private var watch: FileWatch = FileWatch()
    private var current: [HostPort: EndpointFiles] = [:]
    private var settling: [HostPort: Double] = [:]
    private var lastRead: Double = 0

    init(loaded: LoadedConfig, endpoints: [Endpoint]) {
        self.loaded = loaded
        self.endpoints = endpoints
        catalog = CatalogWatch(loaded)
        read()
    }

    /// What could not be read of the endpoints' files.
    var gaps: [Gap] { local.flatMap { current[$0.endpoint.name]?.gaps ?? [] } }

    /// An endpoint whose certificate has just changed on disk is marked as settling, until its `wait` is over.
    func files(at now: Double) -> [HostPort: EndpointFiles] {
        var files = current
        for (name, end) in settling where now < end { files[name]?.isSettling = true }
        return files
    }

    /// True if the `wait` of some endpoint has run out since the last call.
    mutating func endSettling(at now: Double) -> Bool {
        let before = settling.count
        settling = settling.filter { now < $0.value }
        return settling.count < before
    }

    /// The positions of the endpoints whose files have changed, and whether a file of the catalog has. `cluster` is
    /// a new listing, if there is one.
    mutating func look(cluster: ClusterListing?) -> (endpoints: [Int], catalog: Bool) {
        let changed = watch.changes()
        let catalogChanged = catalog.hasChanged()
        loaded.cluster = cluster ?? loaded.cluster
        guard
            cluster != nil || !changed.isEmpty || catalogChanged || steadySeconds() - lastRead > DiskWatch.rereadPeriod
        else {
            return ([], false)
        }
        let before = current
        let touched = Set(local.filter { !changed.isDisjoint(with: paths(of: $0.endpoint)) }.map(\.index))
        read()
        for (_, endpoint) in local where current[endpoint.name]?.leaves != before[endpoint.name]?.leaves {
            settling[endpoint.name] = steadySeconds() + (endpoint.wait ?? loaded.config.daemon.wait)
        }
        let affected = local.filter {
            touched.contains($0.index)
                || current[$0.endpoint.name]?.clusterFacts != before[$0.endpoint.name]?.clusterFacts
                || current[$0.endpoint.name]?.gaps != before[$0.endpoint.name]?.gaps
        }
        return (affected.map(\.index), catalogChanged)
    }

    private mutating func read() {
        let watched = local.flatMap { paths(of: $0.endpoint) }
        do { current = try DiskSurvey.files(of: endpoints, with: loaded) } catch {
            for endpoint in endpoints where endpoint.hasFiles || current[endpoint.name] != nil {
                current[endpoint.name, default: EndpointFiles()].gaps = [
                    Gap(.unreadable(.renewal, error), endpoint: endpoint.name)
                ]
            }
        }
        let earlier = Set(local.map(\.index))
        local = endpoints.enumerated().filter { current[$1.name] != nil || earlier.contains($0) }.map { ($0, $1) }
        // A lineage that cannot be read no longer names its files, and they must be watched until they are mended.
        brokenPaths = gaps.isEmpty ? [] : (brokenPaths + watched + gaps.compactMap(\.error?.place.file)).distinct
        watch.watch(brokenPaths + local.flatMap { paths(of: $0.endpoint) })
        lastRead = steadySeconds()
    }

    private func paths(of endpoint: Endpoint) -> [String] {
        let files = current[endpoint.name]
        let lineagePaths = (files?.lineages ?? []).filter { !$0.origin.isEmpty }.flatMap {
            [$0.place.file] + ($0.canBeChanged ? [$0.keyPath?.folder].compactMap(\.self) : [])
        }
        return endpoint.renewals + endpoint.installTargets.map(\.path) + (files?.installed.map(\.folder) ?? [])
            + lineagePaths
    }
}

extension EndpointFiles {
    /// What can change with no file changing.
    fileprivate var clusterFacts: [String] {
        lineages.flatMap { [$0] + $0.authorities }.map { "\($0.identity) \($0.reason) \($0.due?.iso ?? "")" }
    }

    fileprivate var leaves: [Certificate?] { installed.map(\.chain.leaf) + lineages.map(\.leaf) }
}
