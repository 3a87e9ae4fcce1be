import Checks
import FoundationEssentials
import Model
import Output
import Planning
import Support
import Verdicts

/// The dashboard's rows. What many hosts have alike is sent once, in `shared`, and a row has its position there.
struct HostRows {
    private let overview: Overview
    private let apps: [[Release]]
    /// The day of the next danger that the page names.
    private let nextDanger: Day?
    private var positions: [AnyHashable: Int] = [:]
    private var knownCells: [HostSummary.OutcomeBasis: [Int]] = [:]
    private(set) var shared: [JSON] = []

    init(overview: Overview, apps: [[Release]], nextDanger: Day?) {
        self.nextDanger = nextDanger
        self.overview = overview
        self.apps = apps
    }

    mutating func row(of host: HostSummary) -> JSON {
        let judged = host.status.judged
        let renewals = host.renewals
        let events = overview.events(of: host.status)
        let strip = overview.past?.strip(of: judged.name, at: overview.evaluation.time)
        let cells = cells(of: host)
        let danger = events.first { !$0.lockedOut.isEmpty }?.time.day
        let isInDanger = danger != nil || events.contains { !$0.atRisk.isEmpty && $0.time.day == nextDanger }
        let members: [String: (any JSONValue)?] = [
            "name": judged.name.label, "port": judged.name.port, "owner": judged.settings.owner,
            "state": (host.state ?? (isInDanger ? .atRisk : nil))?.rawValue ?? "ok",
            "critical": host.lead?.severity == .critical ? true : nil,
            "reason": host.lead.map { $0.state == .outage && $0.isRefusal ? nil : Headline.sentence(of: $0) }
                ?? (host.state == nil || host.isOverdue ? nil : "some outcome is not known"),
            "seen": Int(judged.time.timeIntervalSince1970), "apps": cells,
            "silenced": overview.silencedUntil(judged.name),
            "until": judged.chains.map(\.leaf.notAfter).min()?.day,
            "danger": danger,
            "due": (renewals.compactMap(\.due).min() ?? events.first { $0.kind == .renewal }?.time)?.day,
            "key": host.nextKey, "guard": host.guarding?.rawValue, "backup": host.backup.rawValue,
            "overdue": host.isOverdue ? true : nil,
            "drill": drill(of: judged),
            "strip": strip.map { text in share(text) { text.json } },
        ]
        return JSON(members.filter { $0.value != nil })
    }

    private mutating func cells(of host: HostSummary) -> [Int] {
        let basis = host.outcomeBasis
        if let known = basis.flatMap({ knownCells[$0] }) { return known }
        let cells = host.outcomes(of: apps).map { outcome in share(outcome) { outcome.json } }
        if let basis { knownCells[basis] = cells }
        return cells
    }

    private mutating func share(_ value: some Hashable, _ json: () -> JSON) -> Int {
        if let position = positions[value] { return position }
        positions[value] = shared.count
        shared.append(json())
        return shared.count - 1
    }

    private func drill(of endpoint: JudgedEndpoint) -> String? {
        let drills = endpoint.settings.spareKeys.compactMap {
            overview.past?.lastDrill(of: $0.key.pin.base64, at: [endpoint.name])
        }
        return drills.max { $0.time < $1.time }.map {
            "\($0.severity == .info ? "drilled" : "drill failed") \($0.time.day)"
        }
    }
}

extension HostSummary.AppOutcome {
    /// Each group of users as its share, if that is known, and its releases.
    fileprivate var json: JSON {
        func group(_ releases: [ReleaseInfo]) -> JSON? {
            guard !releases.isEmpty else { return nil }
            let live = releases.filter { $0.status == .live }
            let shares = live.compactMap { $0.share ?? ($0.part == nil ? $0.shareOfDevices : nil) }
            return JSON([
                "share": shares.isEmpty
                    ? nil : (shares.count < live.count ? "at least " : "") + plainNumber(shares.reduce(0, +)) + "%",
                "releases": ReleaseInfo.versions(of: releases), "isLive": !live.isEmpty,
            ])
        }
        return JSON([
            "pinned": isPinned, "out": group(out), "unknown": group(unknown), "upcoming": group(upcoming),
            "accepted": group(accepted),
        ])
    }
}
