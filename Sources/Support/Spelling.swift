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
