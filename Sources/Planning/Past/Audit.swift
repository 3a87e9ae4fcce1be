import Checks
import FoundationEssentials
import Model
import Support
import Verdicts

/// What an auditor asks: which keys there are, what went wrong, when nobody was looking, and who decided what.
package struct Audit: Sendable {
    /// What is known of one endpoint's keys beside the record.
    package struct Holdings: Sendable {
        let endpoint: Endpoint
        let files: EndpointFiles
        let memory: ChainMemory

        package init(_ endpoint: Endpoint, files: EndpointFiles, memory: ChainMemory) {
            self.endpoint = endpoint
            self.files = files
            self.memory = memory
        }
    }

    package struct Key: Sendable {
        package enum Role: String, CaseIterable, Sendable { case serving, backup, next, former }

        package let pin: String
        package let role: Role
        package let type: String?
        package let endpoints: [HostPort]
        /// The earliest time at which it is known to have existed.
        package let since: Date?
        package let holders: [String]
        package let files: [String]
        package let isCompromised: Bool
        package internal(set) var drill: HistoryEntry?
    }

    /// Something that a person decided, or the hook for them.
    package struct Decision: Sendable {
        package enum Kind: String, Sendable { case hold, force, waiver, acknowledgement, silence, action }

        package let kind: Kind
        /// Nil for a waiver that is in the config, and that no look has recorded yet.
        package let time: Date?
        package let hosts: [String]
        package let what: String
        package let person: String?
        package let reason: String?
    }

    package let time: Date
    /// Nil if neither it was given nor anything has been recorded.
    package let since: Date?
    package let past: Past
    package let keys: [Key]
    package let outages: [Period]
    /// When users were refused with the config's consent.
    package let acceptedLosses: [Period]
    /// When nothing was watching, or nothing could be told.
    package let gaps: [Period]
    package let decisions: [Decision]
    /// The files that could not be read, so that a key may be missing.
    package let errors: [InputError]
    /// All the gaps on record, by their endpoint.
    private let unseen: [HostPort?: Spans]

    /// With `isOfPast`, `time` is not now, so later entries are left out.
    package init(
        _ all: [HistoryEntry], lastLook: LastLook?, holdings: [Holdings], catalog: ReleaseCatalog, since start: Date?,
        at time: Date, isOfPast: Bool = false
    ) {
        let entries = isOfPast ? all.filter { $0.time <= time } : all.backdated(to: time)
        let past = Past(entries).continued(after: lastLook, to: time)
        let since = start ?? entries.map(\.time).min()
        let periods =
            (past.periods.values.joined() + past.pauses
            + Audit.beforeWatching(holdings, in: past, since: since, at: time))
            .filter { $0.overlaps(from: since ?? .distantPast, to: time + 1) }
            .sorted { ($0.start, $0.endpoint?.description ?? "") < ($1.start, $1.endpoint?.description ?? "") }
        self.time = time
        self.since = since
        self.past = past
        unseen = Dictionary(grouping: past.pauses + past.periods.values.joined().filter(\.isGap), by: \.endpoint)
            .mapValues(Spans.init)
        keys = Audit.keys(of: holdings, seen: entries.filter { $0.kind == .key }, past: past, catalog: catalog)
        outages = periods.filter { $0.kind == .outage }
        acceptedLosses = periods.filter { $0.kind == .accepted }
        gaps = periods.filter(\.isGap)
        decisions = Audit.decisions(in: entries, waivers: catalog.settings.waivers, since: since ?? .distantPast)
        errors = (catalog.settings.gaps + holdings.flatMap(\.files.gaps)).compactMap(\.error).distinct
    }

    /// Those of the period that the audit covers.
    package func minutes(of period: Period) -> Int {
        Int(
            (max(0, min(period.end ?? time, time).timeIntervalSince(max(period.start, since ?? period.start))) / 60)
                .rounded(.up))
    }

    /// Added up over the hosts. A time that two machines report of one host counts once.
    package func minutes(of periods: [Period]) -> Int {
        periods.grouped(by: \.endpoint).flatMap { own in
            own.dropFirst().reduce(into: [own[0]]) { joined, next in
                let end = joined[joined.count - 1].end ?? time
                if next.start < end {
                    joined[joined.count - 1].end = max(end, next.end ?? time)
                } else {
                    joined.append(next)
                }
            }
        }.map { minutes(of: $0) }.reduce(0, +)
    }

    /// Whether nobody looked for a part of it, or just before it, so that its true length is not known.
    package func isUncertain(_ outage: Period) -> Bool {
        return outage.ending == EndpointCondition.Turn.unwatched.rawValue
            || outage.endpoint.flatMap { past.firstWatched[$0] }.map { $0 >= outage.start } != false
            || [nil, outage.endpoint].contains {
                unseen[$0]?.overlaps(from: outage.start - 1, to: outage.end ?? time + 1) == true
            }
    }

    /// No outage is on record for the time before the first look, which is not to say that there was none.
    private static func beforeWatching(_ holdings: [Holdings], in past: Past, since: Date?, at time: Date) -> [Period] {
        let start = since ?? time
        guard let began = past.began else {
            return [
                Period(kind: .unwatched, endpoint: nil, start: start, summary: "No look at all the hosts is on record.")
            ]
        }
        let lead =
            start < began - 1
            ? [Period(kind: .unwatched, endpoint: nil, start: start, summary: "The record had not begun.", end: began)]
            : []
        // The daemon's first round takes a while to reach every host.
        return lead
            + holdings.map(\.endpoint.name).filter {
                past.firstWatched[$0] ?? .distantFuture > max(began + .hour, start)
            }.map {
                Period(
                    kind: .unwatched, endpoint: $0, start: max(began, start), summary: "It was not watched yet.",
                    end: past.firstWatched[$0])
            }
    }

    private static func keys(of holdings: [Holdings], seen: [HistoryEntry], past: Past, catalog: ReleaseCatalog)
        -> [Key]
    {
        let sightings = Dictionary(grouping: seen, by: \.id)
        let lastSeen = Dictionary(seen.map { ($0.endpoint, $0) }) { $1 }
        let uses = holdings.flatMap { own -> [Key] in
            let endpoint = own.endpoint
            let leaves =
                own.files.archivedChains.map { $0[0] } + own.files.installed.map(\.chain.leaf)
                + own.files.lineages.compactMap(\.leaf)
            func key(_ pin: String, _ role: Key.Role, file: KeyFile? = nil) -> Key {
                let certified = leaves.filter { $0.pin.base64 == pin }
                let stored = file ?? own.files.archivedKeys.first { $0.key.pin.base64 == pin }
                let dates =
                    certified.map(\.notBefore)
                    + (sightings[pin] ?? []).map { min($0.time, Date(iso: $0.message) ?? $0.time) }
                    + [file?.written].compactMap(\.self)
                let holder =
                    file.flatMap { endpoint.keyHolders[$0.path] }
                    ?? (file == nil && endpoint.managedBy?.hasOwnKey == false ? endpoint.managedBy?.name : nil)
                    ?? endpoint.owner
                return Key(
                    pin: pin, role: role,
                    type: (stored?.key ?? certified.first?.key)?.kind.description ?? sightings[pin]?.first?.code,
                    endpoints: [endpoint.name], since: dates.min(), holders: [holder].compactMap(\.self),
                    files: [stored?.path].compactMap(\.self),
                    isCompromised: Pin(pasted: pin).map(catalog.hasLeaked) ?? false)
            }
            let onDisk =
                own.files.installed.isEmpty
                ? own.files.lineages.compactMap(\.leaf) : own.files.installed.map(\.chain.leaf)
            // A chain that is not valid is never remembered, but its key was seen.
            let unremembered =
                onDisk.isEmpty ? [lastSeen[endpoint.name]?.id].compactMap(\.self) : onDisk.map(\.pin.base64)
            let serving = own.memory.currentKeys.isEmpty ? unremembered : own.memory.currentKeys
            return serving.map { key($0, .serving) }
                + endpoint.backupKeys.map { key($0.key.pin.base64, .backup, file: $0) }
                + [endpoint.nextKey].compactMap(\.self).map { key($0.key.pin.base64, .next, file: $0) }
                + own.memory.keys.sorted().filter { !serving.contains($0) }.map { key($0, .former) }
        }
        return Key.Role.allCases.flatMap { role in uses.filter { $0.role == role } }.grouped(by: \.pin).map { all in
            let same = all.filter { $0.role == all[0].role }
            let drill = past.lastDrill(of: all[0].pin, at: all.flatMap(\.endpoints))
            return Key(
                pin: all[0].pin, role: all[0].role, type: all.lazy.compactMap(\.type).first,
                endpoints: same.flatMap(\.endpoints).distinct,
                since: (all.map(\.since) + [drill?.time]).compactMap(\.self).min(),
                holders: same.flatMap(\.holders).distinct,
                files: all.flatMap(\.files).distinct,
                isCompromised: all[0].isCompromised, drill: drill)
        }
    }

    /// A waiver that still stands is listed however old it is.
    private static func decisions(in entries: [HistoryEntry], waivers: [Waiver], since: Date) -> [Decision] {
        func isSame(_ entry: HistoryEntry, _ waiver: Waiver) -> Bool {
            entry.message == waiver.title && entry.reason == waiver.reason
        }
        let ofWaivers = entries.filter { $0.kind == .waiver }
        let changes = Dictionary(entries.filter { $0.kind == .change && $0.id != nil }.map { ($0.id, $0.message) }) {
            $1
        }
        let recorded = entries.filter { entry in
            entry.time >= since || entry.kind == .waiver && waivers.contains { isSame(entry, $0) }
        }
        .filter { kind(of: $0) != nil }.grouped {
            [$0.time.iso, $0.kind.rawValue, $0.code, $0.message, $0.person, $0.id]
        }
        .compactMap { same -> Decision? in
            let entry = same[0]
            let what =
                switch entry.kind {
                case .ack: changes[entry.id] ?? "The finding \(entry.code)."
                case .silence:
                    entry.code <= "until \(entry.time.iso)" ? "A silence was ended." : "No alerts \(entry.code)."
                case .waiver: "A waiver of \(entry.message) was \(entry.code)."
                default: entry.message
                }
            let reason = entry.reason ?? ([.ack, .silence].contains(entry.kind) ? entry.message : nil)
            return kind(of: entry).map {
                Decision(
                    kind: $0, time: entry.time, hosts: same.compactMap { $0.endpoint?.label ?? $0.host }.distinct,
                    what: what, person: entry.person, reason: reason)
            }
        }
        let unrecorded = waivers.filter { waiver in ofWaivers.last { isSame($0, waiver) }?.code != "added" }.map {
            Decision(
                kind: .waiver, time: nil, hosts: [$0.host].compactMap(\.self),
                what: "A waiver of \($0.title) is in the config.", person: $0.person, reason: $0.reason)
        }
        return recorded + unrecorded
    }

    private static func kind(of entry: HistoryEntry) -> Decision.Kind? {
        switch entry.kind {
        case .hook, .admission:
            entry.isHold ? .hold : entry.code == AdmissionOutcome.Action.overridden.rawValue ? .force : nil
        case .force: .force
        case .waiver: .waiver
        case .ack: .acknowledgement
        case .silence: .silence
        case .action: .action
        case .change, .gate, .period, .key: nil
        }
    }
}
