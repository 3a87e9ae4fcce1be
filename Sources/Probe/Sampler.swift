import Model
import Support

/// Decides how often an address is asked again, since several servers may stand behind it. An address that serves what
/// it did last time is not asked again, unless the config says so.
struct Sampler {
    typealias Question = HelloAnswer.Question

    /// An answer that the address gave is looked for this often. Of a pool of twenty that picks at random, one server is
    /// then missed in one look of 700.
    private static let mostToFindAgain: Int = 128

    private let configured: Int
    /// How the address answered last time.
    private let earlier: Set<HelloAnswer>
    /// What is no news. Empty at the first sight of an endpoint.
    private let familiar: Set<HelloAnswer>
    private var seen: Set<HelloAnswer> = []
    private var counts: [Question: Int] = [:]

    init(_ target: ProbeTarget, address: String) {
        let remembered = target.memory.answers(at: address)
        configured = target.endpoint.samples
        earlier = remembered ?? []
        familiar = remembered ?? target.memory.allAnswers
    }

    var count: Int { counts.values.reduce(0, +) }
    var isOverLimit: Bool { seen.count { $0.chain != nil } > Limits.chainsPerAddress }

    /// False if it has been seen already.
    @discardableResult
    mutating func add(_ answer: HelloAnswer) -> Bool { seen.insert(answer).inserted }

    func remembers(_ question: Question) -> Bool { earlier.contains { $0.question == question } }

    /// To stop now would leave one of `questions` open.
    func mustFinish(_ questions: [Question]) -> Bool { configured > 1 || questions.contains(where: isSearching) }

    /// Which hello to send next. Nil when it is done. Each is sent in an unbroken run, which meets every server of a
    /// pool that takes turns.
    mutating func next(among questions: [Question]) -> Question? {
        let run = max(configured > 1 ? configured : 0, hasChanged ? Endpoint.samplesAfterChange : 0)
        let next = questions.first { question in
            let sent = counts[question, default: 0]
            return sent < run || (sent < Sampler.mostToFindAgain && isSearching(question))
        }
        if let next { counts[next, default: 0] += 1 }
        return next
    }

    private var hasChanged: Bool { !familiar.isEmpty && !seen.isSubset(of: familiar) }

    /// Where the one earlier answer has given way to a new one, that is a change and no pool.
    private func isSearching(_ question: Question) -> Bool {
        let answered = earlier.filter { $0.question == question }
        guard !answered.isSubset(of: seen) else { return false }
        return answered.count > 1 || !seen.contains { $0.question == question && !answered.contains($0) }
    }
}

extension Int {
    /// The Thue-Morse sequence: 0 or 1, never the same three times in a row, and in step with no round robin.
    var unperiodicBit: Int { nonzeroBitCount % 2 }
}
