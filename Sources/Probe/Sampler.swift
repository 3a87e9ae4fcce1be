import Model
import Support

/// Decides how often an address is asked again, since several servers may stand behind it. An address that serves what
/// it did last time is not asked again, unless the config says so.
struct Sampler {
    /// A chain that the address had is looked for this often. Of a pool of ten that picks at random, one server is
    /// then missed in one look of 850.
    private static let mostToFindAgain: Int = 64

    private let configured: Int
    /// What the address served last time.
    private let earlier: Set<String>
    /// What is no news. Empty at the first sight of an endpoint.
    private let familiar: Set<String>
    private(set) var seen: Set<String> = []
    private(set) var count: Int = 0

    init(_ target: ProbeTarget, address: String) {
        let own = target.memory.chains(at: address)
        configured = target.endpoint.samples
        earlier = own ?? []
        familiar = own ?? target.memory.allChains
    }

    /// False if it has been seen already.
    mutating func add(_ identity: String) -> Bool { seen.insert(identity).inserted }

    private var hasChanged: Bool { !familiar.isEmpty && !seen.isSubset(of: familiar) }
    private var isSearching: Bool { !hasChanged && !earlier.isSubset(of: seen) }

    /// To stop now would leave a question open.
    var mustFinish: Bool { configured > 1 || isSearching }

    /// Which of `kinds` of hello to send next. Nil when it is done. Each kind is sent in an unbroken run, which meets
    /// every server of a pool that takes turns.
    mutating func next(among kinds: Int) -> Int? {
        let run = max(configured > 1 ? configured : 0, hasChanged ? Endpoint.samplesAfterChange : 0)
        let isInRun = count < run * kinds
        guard seen.count < Limits.chainsPerAddress, isInRun || (isSearching && count < Sampler.mostToFindAgain * kinds)
        else { return nil }
        defer { count += 1 }
        return isInRun ? count / run : count.unperiodicBit % kinds
    }
}

extension Int {
    /// The Thue-Morse sequence: 0 or 1, never the same three times in a row, and in step with no round robin.
    var unperiodicBit: Int { nonzeroBitCount % 2 }
}
