import FoundationEssentials
import Support

/// How often a problem has come back. One that flaps stays open until it has been gone for a while.
struct Flapping: Codable, Equatable, Sendable {
    /// The first return is told as a problem of its own.
    private static let returnsToFlap: Int = 2
    private static let fewestGoodLooks: Int = 4

    private var returns: Int = 0
    private var lastReturn: Date?
    /// Looks in a row that have not seen it, and the longest such run that it has come back after.
    private var goodLooks: Int = 0
    private var longestPause: Int = 0

    /// A problem that is gone, or steady, for this long has stopped flapping.
    static func window(interval: Double) -> Double { max(.hour, 6 * interval) }

    var isFlapping: Bool { returns >= Flapping.returnsToFlap }

    /// A look has seen it. `hadEnded` if its end was declared since the last one did.
    mutating func noteBadLook(hadEnded: Bool, at time: Date, window: Double) {
        if hadEnded || goodLooks > 0 {
            returns += 1
            lastReturn = time
            longestPause = max(longestPause, goodLooks)
            goodLooks = 0
        } else if let lastReturn, abs(time.timeIntervalSince(lastReturn)) > window {
            self = Flapping()
        }
    }

    /// A look has seen it gone. True if it may end.
    mutating func noteGoodLook(lastSeen: Date, at time: Date, window: Double) -> Bool {
        guard isFlapping else { return true }
        goodLooks += 1
        return goodLooks >= max(Flapping.fewestGoodLooks, 2 * longestPause)
            || time.timeIntervalSince(lastSeen) >= window
    }
}
