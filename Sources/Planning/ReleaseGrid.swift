import FoundationEssentials
import Model
import Support
import Verdicts

/// One app's releases against the versions of its systems, at one host.
package struct ReleaseGrid: Sendable {
    package enum Cell: String, Sendable {
        case connects, refused, unknown, accepted
        /// It is refused on a version that nobody has declared to have users.
        case assumedRefused
        /// The release does not run there.
        case absent
    }

    /// Releases that have the same pins and fare alike.
    package struct Row: Sendable {
        package let releases: [ReleaseInfo]
        package let cells: [Cell]
        /// For each kind of change. Nil if they do not pin the host.
        package let survives: [Outcome]?
    }

    package let app: String
    /// Nil stands for users whose devices are not named.
    package let devices: [Device?]
    package let rows: [Row]

    package static func all(of host: HostSummary) -> [ReleaseGrid] {
        let judged = host.status.judged
        let declared = judged.worstVerdicts
        let accepted = host.acceptedCohorts(among: declared.filter { $0.outcome != .connects })
        var cells: [ObjectIdentifier: [Device?: Cell]] = [:]
        for same in judged.chains.flatMap(judged.assumedVerdicts).grouped(by: \.cohort) {
            guard let verdict = same.filter(\.result.isSent).worst ?? same.first else { continue }
            let cell: Cell =
                verdict.outcome == .connects ? .connects : verdict.outcome == .refused ? .assumedRefused : .unknown
            cells[ObjectIdentifier(verdict.cohort.release), default: [:]][verdict.cohort.device] = cell
        }
        for verdict in declared {
            let cell: Cell =
                verdict.outcome == .connects
                ? .connects
                : accepted.contains(verdict.cohort) ? .accepted : verdict.outcome == .refused ? .refused : .unknown
            let release = ObjectIdentifier(verdict.cohort.release)
            // What refuses a release as a whole refuses it on the versions that it is assumed to have.
            if verdict.cohort.device == nil, cell != .connects {
                cells[release] = cells[release]?.mapValues { $0 == .assumedRefused ? cell : $0 }
            }
            cells[release, default: [:]][verdict.cohort.device] = cell
        }
        let coverage = Dictionary(grouping: Coverage.all(at: judged), by: \.release.whole)
        return judged.catalog.releases.grouped(by: \.info.app).map { releases in
            ReleaseGrid(releases, at: judged, cells: cells, coverage: coverage)
        }
    }

    private init(
        _ releases: [Release], at endpoint: JudgedEndpoint, cells: [ObjectIdentifier: [Device?: Cell]],
        coverage: [ReleaseInfo: [Coverage]]
    ) {
        struct RowKey: Hashable {
            let pins: Set<Pin>
            let status: ReleaseInfo.Status
            let cells: [Cell]
            let survives: [Outcome]?
        }
        let devices = releases.flatMap { cells[ObjectIdentifier($0), default: [:]].keys }.distinct.map {
            DeviceShare($0)
        }.inOrder.map(\.device)
        let described = releases.sorted { isOlder($1.info.version, than: $0.info.version) }.map { release in
            let row = cells[ObjectIdentifier(release)] ?? [:]
            let key = RowKey(
                pins: Set(release.pins(for: endpoint.host, at: endpoint.time).map(\.pin)), status: release.info.status,
                cells: devices.map { row[$0] ?? .absent },
                survives: coverage[release.info].map { parts in
                    Coverage.Change.allCases.map { change in parts.map { $0.outcomes[change] ?? .unknown }.worst }
                })
            return (info: release.info, key: key)
        }
        app = releases[0].info.app
        self.devices = devices
        rows = described.grouped(by: \.key).map {
            Row(releases: $0.map(\.info), cells: $0[0].key.cells, survives: $0[0].key.survives)
        }
    }
}
