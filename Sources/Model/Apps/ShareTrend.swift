import FoundationEssentials
import Support

/// How the shares of one app's releases stood on an earlier day.
package struct ShareTrend: Sendable {
    /// Some users never update, so with no `tolerate` a wait counts as over at this percent.
    package static let negligible: Double = 0.1
    private static let horizon: Double = 3650 * .day

    private let from: Day
    private let to: Day
    /// By version.
    private let earlier: [String: Double]

    package init(from: Day, to: Day, earlier: [String: Double]) {
        self.from = from
        self.to = to
        self.earlier = earlier
    }

    /// When `releases` will have `goal` percent of the users, if they go on losing the same part of them each day. Nil
    /// if they are not losing any, or if that is over ten years away.
    package func day(when releases: [ReleaseInfo], reach goal: Double) -> Day? {
        let shares = releases.compactMap(\.share)
        let before = releases.compactMap { earlier[$0.version] }.reduce(0, +)
        var left = shares.reduce(0, +)
        guard shares.count == releases.count, left < before else { return nil }
        let (factor, period) = (left / before, to.start.timeIntervalSince(from.start))
        var time = to.start
        while left * factor > goal, time < to.start + ShareTrend.horizon {
            left *= factor
            time += period
        }
        guard left * factor <= goal else { return nil }
        return (time + period * max(0, (left - goal) / (left - left * factor))).day
    }
}
