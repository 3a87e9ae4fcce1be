import Alerting
import FoundationEssentials
import Model
import Planning
import State
import Support

/// What the dashboard shows of the state file.
package struct StoredView: Sendable {
    package let history: [HistoryEntry]
    private let past: Past
    private let lastEntry: Int
    private let silences: [Silence]

    /// What `earlier` has read is not read again, unless there is a new entry.
    package init(_ state: StateFile, after earlier: StoredView? = nil, at time: Date) throws(InputError) {
        lastEntry = try state.lastEntryNumber()
        silences = try state.silences(at: time)
        if let earlier, earlier.lastEntry == lastEntry {
            history = earlier.history
            past = earlier.past
            return
        }
        history = try state.entries(limit: Overview.mostHistory)
        let recent = try state.entries([.change, .hook, .admission], since: time - Double(Past.stripDays) * .day)
        past = Past(try state.entries([.period, .action]).backdated(to: time) + recent)
    }

    package func fill(_ overview: inout Overview) {
        overview.past = past
        overview.silencedUntil = { [silences] endpoint in
            silences.filter { $0.covers(endpoint) }.compactMap(\.until).max()
        }
    }
}
