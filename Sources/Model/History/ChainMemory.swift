import Support

/// The chains that one endpoint has served.
package struct ChainMemory: Equatable, Sendable, Codable {
    private struct Entry: Equatable, Sendable, Codable {
        let record: ChainRecord
        /// Seen since the newest of its family first appeared: it is the one in use, or one of a pool.
        var isCurrent: Bool
    }

    private static let mostEntries: Int = 64
    /// Oldest first.
    private var entries: [Entry] = []

    /// Nil in a state file from before addresses were remembered.
    package var addresses: AddressMemory?
    /// The leaf keys of the last look that saw every address. Nil if none is on record.
    package var latestKeys: [String]?

    package init() {}

    /// Every leaf key that has been seen.
    package var keys: Set<String> { Set(entries.compactMap(\.record.key)) }

    /// The leaf keys of the chains that are in use.
    package var currentKeys: [String] { latestKeys ?? entries.filter(\.isCurrent).compactMap(\.record.key).distinct }

    /// Whether two certificates have had this leaf key.
    package func hasKept(_ key: Pin) -> Bool {
        Set(entries.filter { $0.record.key == key.base64 }.map(\.record.fingerprint)).count > 1
    }

    /// Every key on those chains, the newest first.
    package var links: [ChainRecord.Link] { entries.reversed().flatMap(\.record.path).distinct }

    /// Takes in what is served now, and returns each chain that is new with the one that it follows.
    /// The first sight of an endpoint sets its baseline, and a known chain is never a change.
    package mutating func see(_ records: [ChainRecord]) -> [(old: ChainRecord, new: ChainRecord)] {
        let current = entries.filter(\.isCurrent).map(\.record)
        let novel = records.distinct.filter { record in !entries.contains { $0.record == record } }
        for index in entries.indices {
            let isSuperseded = novel.contains { $0.family == entries[index].record.family }
            entries[index].isCurrent =
                records.contains(entries[index].record) || entries[index].isCurrent && !isSuperseded
        }
        entries = Array((entries + novel.map { Entry(record: $0, isCurrent: true) }).suffix(ChainMemory.mostEntries))
        return novel.compactMap { new in
            func likeness(_ old: ChainRecord) -> Int {
                (old.key == new.key ? 4 : 0) + (old.family == new.family ? 2 : 0) + (old.issuer == new.issuer ? 1 : 0)
            }
            return current.reversed().max { likeness($0) < likeness($1) }.map { ($0, new) }
        }
    }
}
