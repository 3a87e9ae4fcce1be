import Config
import Monitor
import OSSupport
import PinCore

/// The files that the daemon's judgements rest on, kept up to date. Its work blocks.
struct DiskWatch: Sendable {
    /// Settings such as `cli.ini` and crontabs are not watched, so everything is read again this often.
    private static let rereadPeriod: Double = 600

    private let setup: LoadedConfig
    private let local: [(index: Int, endpoint: Endpoint)]
    private var watch: FileWatch = FileWatch()
    private var current: [HostPort: EndpointFiles] = [:]
    private var settling: [HostPort: Double] = [:]
    private var lastRead: Double = 0
    private(set) var errors: [InputError] = []

    init(setup: LoadedConfig, endpoints: [Endpoint]) {
        self.setup = setup
        local = endpoints.enumerated().filter { $1.renewal != nil || $1.installTo != nil }.map { ($0, $1) }
        read()
    }

    /// An endpoint whose certificate has just changed on disk is marked as settling, until its `wait` is over.
    func files(at now: Double) -> [HostPort: EndpointFiles] {
        var files = current
        for (name, end) in settling where now < end { files[name]?.isSettling = true }
        return files
    }

    /// The positions of the endpoints whose files have changed, and whether an app's have.
    mutating func look() -> (endpoints: [Int], apps: Bool) {
        let changed = watch.changes()
        guard !changed.isEmpty || steadySeconds() - lastRead > DiskWatch.rereadPeriod else { return ([], false) }
        let before = current
        let touched = local.filter { !changed.isDisjoint(with: paths(of: $0.endpoint)) }
        read()
        for (_, endpoint) in local where current[endpoint.name]?.leaves != before[endpoint.name]?.leaves {
            settling[endpoint.name] = steadySeconds() + (endpoint.wait ?? setup.config.daemon.wait)
        }
        return (touched.map(\.index), !changed.isDisjoint(with: setup.sourcePaths))
    }

    private mutating func read() {
        do { (current, errors) = try setup.files(of: local.map(\.endpoint)) } catch { errors = [error] }
        watch.watch(setup.sourcePaths + local.flatMap { paths(of: $0.endpoint) })
        lastRead = steadySeconds()
    }

    private func paths(of endpoint: Endpoint) -> [String] {
        let files = current[endpoint.name]
        let own = (files?.lineages ?? []).flatMap {
            [$0.place.file] + $0.livePaths.map { $0.hasSuffix("/") ? $0 : $0.folder }
        }
        return [endpoint.renewal, endpoint.installTo, files?.installed?.folder].compactMap(\.self) + own
    }
}

extension EndpointFiles {
    fileprivate var leaves: [Certificate?] { [installed?.chain.leaf] + lineages.map(\.leaf) }
}
