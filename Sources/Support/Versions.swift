/// Orders versions by their numbers, so that 4.9 comes before 4.10.
package func isOlder(_ version: String, than other: String) -> Bool {
    func numbers(_ text: String) -> [Int] { text.split { !$0.isNumber }.compactMap { Int($0) } }
    return numbers(version).lexicographicallyPrecedes(numbers(other))
}
