extension Sequence where Element: Hashable {
    /// The elements in order, without repeats.
    @inlinable
    package var distinct: [Element] { distinct(by: { $0 }) }
}

// These run for every endpoint and release, so callers in other targets get to specialise them.
extension Sequence {
    /// The first element for each key, in order.
    @inlinable
    package func distinct<Key: Hashable>(by key: (Element) -> Key) -> [Element] {
        let all = Array(self)
        guard all.count > 1 else { return all }
        var seen: Set<Key> = []
        return all.filter { seen.insert(key($0)).inserted }
    }

    /// Groups in the order in which their keys first appear.
    @inlinable
    package func grouped<Key: Hashable>(by key: (Element) -> Key) -> [[Element]] {
        let all = Array(self)
        guard all.count > 1 else { return all.map { [$0] } }
        var positions: [Key: Int] = [:]
        var groups: [[Element]] = []
        for element in all {
            let name = key(element)
            if let position = positions[name] {
                groups[position].append(element)
            } else {
                positions[name] = groups.count
                groups.append([element])
            }
        }
        return groups
    }
}
