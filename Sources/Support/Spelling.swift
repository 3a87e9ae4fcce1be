/// The candidate that `word` is most likely a misspelling of, if any is close enough.
package func nearestSpelling(of word: String, among candidates: some Sequence<String>, within limit: Int? = nil)
    -> String?
{
    let typed = Array(word.lowercased().utf8)
    let limit = limit ?? max(1, min(3, typed.count / 3))
    return
        candidates
        .filter { abs($0.utf8.count - typed.count) <= limit }
        .map { (name: $0, distance: editDistance(typed, Array($0.lowercased().utf8))) }
        .filter { $0.distance <= limit }
        .min { ($0.distance, $0.name) < ($1.distance, $1.name) }?.name
}

/// Insertions, deletions, replacements and swaps of neighbours each count as one.
private func editDistance(_ left: [UInt8], _ right: [UInt8]) -> Int {
    var older: [Int] = []
    var previous = Array(0...right.count)
    for (row, letter) in left.enumerated() {
        var current = [row + 1]
        for (column, other) in right.enumerated() {
            var best = min(previous[column + 1] + 1, current[column] + 1, previous[column] + (letter == other ? 0 : 1))
            if row > 0, column > 0, letter == right[column - 1], other == left[row - 1] {
                best = min(best, older[column - 1] + 1)
            }
            current.append(best)
        }
        older = previous
        previous = current
    }
    return previous[right.count]
}

/// Finds, among many words, the few that may be one edit away from another.
package struct SpellingIndex<Item: Sendable>: Sendable {
    private let items: [Item]
    private var positions: [Int: [Int]] = [:]

    package init(_ items: [Item], by word: (Item) -> String) {
        self.items = items
        for (position, item) in items.enumerated() {
            for key in SpellingIndex.keys(of: word(item)) { positions[key, default: []].append(position) }
        }
    }

    package func near(_ word: String) -> [Item] {
        SpellingIndex.keys(of: word).flatMap { positions[$0] ?? [] }.distinct.map { items[$0] }
    }

    /// Hashes of the word, and of it less each letter. Two words that are one edit apart have one in common.
    private static func keys(of word: String) -> [Int] {
        let letters = Array(word.lowercased().utf8)
        return (0...letters.count).map {
            String(decoding: letters[..<$0] + letters.dropFirst($0 + 1), as: UTF8.self).hashValue
        }
    }
}
