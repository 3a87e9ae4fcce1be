import FoundationEssentials
import Model
import Support

/// Finds each of the config's channels among those that the state remembers, however it was renamed or moved.
package enum ChannelMatching {
    /// A channel that has left the config keeps its queue for this long, in case it comes back.
    private static let retention: Double = 7 * .day

    /// Returns the channels that have just left the config with alerts unsent.
    package static func adopt(_ queues: [AlertQueue], in problems: inout Problems, at time: Date) -> [String] {
        guard !queues.isEmpty else { return [] }
        let stored = problems.channels
        let unsent = stored.keys.filter { name in
            !queues.contains { $0.name == name } && problems.waiting.contains { $0.isWaiting(for: name) }
        }
        let sources = sources(of: queues, among: stored, unsent: unsent)
        var records = stored.filter { name, record in
            !sources.values.contains(name) && record.removed.map { time.timeIntervalSince($0) < retention } ?? true
        }
        let kept = records.keys.filter { name in !queues.contains { $0.name == name } }
        let stranded = kept.filter { unsent.contains($0) && stored[$0]?.removed == nil }
        for name in kept { records[name]?.removed = stored[name]?.removed ?? time }
        var moved: Set<String> = []
        for queue in queues {
            var record = sources[queue.name].flatMap { stored[$0] } ?? ChannelRecord()
            let isKnown = record.destination != nil || sources[queue.name] != queue.filter.channel
            if sources[queue.name] != nil, isKnown, queue.destination != nil, queue.destination != record.destination {
                moved.insert(queue.name)
            }
            record.type = queue.type
            record.destination = queue.destination ?? record.destination
            record.removed = nil
            records[queue.name] = record
        }
        problems.channels = records
        let moves = sources.merging(kept.map { ($0, $0) }) { first, _ in first }
        if !moved.isEmpty || moves != Dictionary(uniqueKeysWithValues: stored.keys.map { ($0, $0) }) {
            move(noticesIn: &problems, from: moves, restating: moved, at: time)
        }
        return stranded.sorted()
    }

    /// For each queue, the stored one that it continues. Where it sends to counts for more than its name.
    private static func sources(of queues: [AlertQueue], among stored: [String: ChannelRecord], unsent: [String])
        -> [String: String]
    {
        var sources: [String: String] = [:]
        func match(_ isSame: (AlertQueue, String, ChannelRecord) -> Bool) {
            for queue in queues where sources[queue.name] == nil {
                let free = stored.filter { !sources.values.contains($0.key) && isSame(queue, $0.key, $0.value) }
                sources[queue.name] = free.keys.min()
            }
        }
        match { queue, name, record in name == queue.name && record.destination == queue.destination }
        match { queue, _, record in record.destination != nil && record.destination == queue.destination }
        match { queue, name, record in name == queue.name && (record.type ?? queue.type) == queue.type }
        // Version 1 had one queue for all of an e-mail channel's recipients.
        for queue in queues
        where sources[queue.name] == nil && stored[queue.filter.channel].map({ $0.type == nil }) == true {
            sources[queue.name] = queue.filter.channel
        }
        match { queue, name, record in
            unsent.contains(name) && record.removed == nil && (record.type ?? queue.type) == queue.type
        }
        return sources
    }

    /// A channel that sends to a new place starts there with what is open.
    private static func move(
        noticesIn problems: inout Problems, from sources: [String: String], restating moved: Set<String>, at time: Date
    ) {
        for var problem in Array(problems.all) where !problem.notices.isEmpty {
            problem.notices = sources.compactMapValues { [notices = problem.notices] in notices[$0] }
            for name in moved where problem.isOpen {
                problem.notices[name]?.queue(.news, clock: problems.nextClock, at: time)
            }
            problems[problem.id] = problem
        }
        problems.queueVersion += 1
    }
}
