/// Finds any of many byte strings in one pass. Each is at least 15 bytes long, so it covers one of the haystack's
/// aligned words of eight bytes, and only those need looking up.
struct NeedleSet {
    private static let word: Int = 8
    private static let filterBits: Int = 20

    let longest: Int
    private let needles: [[UInt8]]
    /// By a word of a needle: the needle, and where in it that word starts.
    private var starts: [UInt64: [(needle: Int, offset: Int)]] = [:]
    private var filter: [Bool] = Array(repeating: false, count: 1 << NeedleSet.filterBits)

    init(_ needles: [[UInt8]]) {
        self.needles = needles
        longest = needles.map(\.count).max() ?? 0
        for (index, needle) in needles.enumerated() where needle.count >= 2 * NeedleSet.word - 1 {
            for offset in 0..<NeedleSet.word {
                let value = needle.span.bytes.unsafeLoadUnaligned(fromByteOffset: offset, as: UInt64.self)
                starts[value, default: []].append((index, offset))
                filter[NeedleSet.slot(of: value)] = true
            }
        }
    }

    /// The positions of the needles that occur.
    func matches(in haystack: ArraySlice<UInt8>) -> Set<Int> {
        var found: Set<Int> = []
        let bytes = haystack.span.bytes
        var position = 0
        while position + NeedleSet.word <= bytes.byteCount {
            let value = bytes.unsafeLoadUnaligned(fromByteOffset: position, as: UInt64.self)
            if filter[NeedleSet.slot(of: value)] {
                for (needle, offset) in starts[value] ?? []
                where position >= offset && haystack.dropFirst(position - offset).starts(with: needles[needle]) {
                    found.insert(needle)
                }
            }
            position += NeedleSet.word
        }
        return found
    }

    private static func slot(of value: UInt64) -> Int {
        Int((value &* 0x9E37_79B9_7F4A_7C15) >> UInt64(UInt64.bitWidth - filterBits))
    }
}
