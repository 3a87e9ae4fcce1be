import FoundationEssentials
import Model
import Support

/// A stretch of time in which users were refused, or in which nobody could have told.
package struct Period: Sendable {
    package enum Kind: String, Sendable {
        case outage
        /// It was looked at, and some verdict stayed unknown.
        case blind
        case unwatched
        /// Users were refused with the config's consent.
        case accepted
    }

    package let kind: Kind
    /// Nil for all of them.
    package let endpoint: HostPort?
    package let start: Date
    package internal(set) var summary: String
    /// Nil while it lasts.
    package internal(set) var end: Date?
    /// How an outage ended: `recovered`, `waived` or `unwatched`.
    package internal(set) var ending: String?
    /// The other machine that it was learnt from.
    var machine: String?

    var isGap: Bool { kind == .blind || kind == .unwatched }

    package func overlaps(from: Date, to: Date) -> Bool { start < to && end.map { $0 > from || start >= from } ?? true }
}

/// The record's entries as periods.
package struct Past: Sendable {
    private struct Ongoing: Hashable {
        let endpoint: HostPort
        let kind: Period.Kind
        let machine: String?
    }

    package static let stripDays: Int = 90

    /// The first look of all. Nil if there has been none.
    package private(set) var began: Date?
    /// When nothing at all was watching.
    package private(set) var pauses: [Period] = []
    package private(set) var periods: [HostPort: [Period]] = [:]
    package private(set) var firstWatched: [HostPort: Date] = [:]
    /// The holds, changes and actions of each endpoint.
    private var events: [HostPort: [HistoryEntry]] = [:]

    /// The positions in `periods` of those that have not ended.
    private var ongoing: [Ongoing: Int] = [:]

    /// `entries` are oldest first.
    package init(_ entries: [HistoryEntry]) {
        for entry in entries {
            let turn = entry.kind == .period ? EndpointCondition.Turn(rawValue: entry.code) : nil
            if let endpoint = entry.endpoint {
                if let turn { take(turn, entry, at: endpoint) } else { events[endpoint, default: []].append(entry) }
            } else if turn == .began {
                began = began ?? entry.time
            } else if turn == .resumed, let start = Date(iso: entry.message) {
                pauses.append(
                    Period(kind: .unwatched, endpoint: nil, start: start, summary: Past.pauseWords, end: entry.time))
            }
        }
    }

    private static let pauseWords: String = "Neither the timer nor the daemon looked."

    /// With the pause that is going on, if the last look is too long ago.
    package func continued(after look: LastLook?, to time: Date) -> Past {
        guard let look, look.isOverdue(at: time) else { return self }
        var whole = self
        whole.pauses.append(Period(kind: .unwatched, endpoint: nil, start: look.time, summary: Past.pauseWords))
        return whole
    }

    private mutating func take(_ turn: EndpointCondition.Turn, _ entry: HistoryEntry, at endpoint: HostPort) {
        func key(_ kind: Period.Kind) -> Ongoing { Ongoing(endpoint: endpoint, kind: kind, machine: entry.id) }
        func open(_ kind: Period.Kind, _ summary: String) {
            guard let index = ongoing[key(kind)] else {
                ongoing[key(kind)] = periods[endpoint]?.count ?? 0
                return periods[endpoint, default: []].append(
                    Period(kind: kind, endpoint: endpoint, start: entry.time, summary: summary, machine: entry.id))
            }
            if kind == .outage { periods[endpoint]?[index].summary += " From \(entry.time.iso): \(summary)" }
        }
        func close(_ kind: Period.Kind) {
            guard let index = ongoing.removeValue(forKey: key(kind)) else { return }
            // The clock may have been set back since it began.
            let start = periods[endpoint]?[index].start ?? entry.time
            periods[endpoint]?[index].end = max(start, entry.time)
            periods[endpoint]?[index].ending = kind == .outage ? turn.rawValue : nil
        }
        switch turn {
        case .outage: open(.outage, entry.message)
        case .blind: open(.blind, entry.message)
        case .recovered, .waived: close(.outage)
        case .seen: close(.blind)
        case .accepted: open(.accepted, entry.message)
        case .readmitted: close(.accepted)
        case .watched:
            firstWatched[endpoint] = firstWatched[endpoint] ?? entry.time
            close(.unwatched)
        case .unwatched:
            close(.outage)
            close(.blind)
            close(.accepted)
            if entry.id == nil { open(.unwatched, "It was not among the hosts to watch.") }
        case .began, .resumed: break
        }
    }

    /// The last drill of a key, at any of `endpoints`.
    package func lastDrill(of pin: String, at endpoints: [HostPort]) -> HistoryEntry? {
        endpoints.flatMap { events[$0] ?? [] }.filter {
            $0.kind == .action && $0.code == "drill" && $0.key == pin
        }
        .max { $0.time < $1.time }
    }

    /// One letter for each day up to that of `time`, for the worst that it had: `o` an outage, `h` a hold, `u` a time
    /// in which nobody could have told, `a` an accepted loss, `c` a new certificate, `f` nothing, and `-` for a day
    /// before the first look.
    package func strip(of endpoint: HostPort, at time: Date) -> String {
        let order = Array("-fcauho".utf8)
        let first = time.day.start - Double(Past.stripDays - 1) * .day
        var days = [Int](repeating: 0, count: Past.stripDays)
        func mark(_ letter: Unicode.Scalar, from start: Date, to end: Date?, onlyWatched: Bool = false) {
            let level = order.firstIndex(of: UInt8(ascii: letter)) ?? 0
            let bounds = [start, end ?? time].map { Int(($0.timeIntervalSince(first) / .day).rounded(.down)) }
            for index in stride(from: max(0, bounds[0]), through: min(days.count - 1, bounds[1]), by: 1)
            where !onlyWatched || days[index] > 0 {
                days[index] = max(days[index], level)
            }
        }
        if let start = firstWatched[endpoint] { mark("f", from: start, to: nil) }
        for pause in pauses { mark("u", from: pause.start, to: pause.end, onlyWatched: true) }
        for period in periods[endpoint] ?? [] {
            mark(
                period.kind == .outage ? "o" : period.kind == .accepted ? "a" : "u", from: period.start, to: period.end)
        }
        for entry in events[endpoint] ?? [] where entry.isHold || entry.kind == .change {
            mark(entry.isHold ? "h" : "c", from: entry.time, to: entry.time)
        }
        return String(decoding: days.map { order[$0] }, as: UTF8.self)
    }
}

/// Periods, arranged so that a search for one that overlaps some time need not look at each.
struct Spans: Sendable {
    private let starts: [Date]
    /// For each, the latest end of those up to it. A period of no length counts as a moment long.
    private var ends: [Date] = []

    init(_ periods: [Period]) {
        let sorted = periods.sorted { $0.start < $1.start }
        starts = sorted.map(\.start)
        for period in sorted {
            ends.append(max(ends.last ?? .distantPast, period.end ?? .distantFuture, period.start + 0.001))
        }
    }

    func overlaps(from: Date, to: Date) -> Bool {
        var (low, high) = (0, starts.count)
        while low < high {
            let middle = (low + high) / 2
            if starts[middle] < to { low = middle + 1 } else { high = middle }
        }
        return low > 0 && ends[low - 1] > from
    }
}
