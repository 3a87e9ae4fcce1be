/// When each endpoint is next due, on the steady clock. The first round is at once, and later ones are spread
/// evenly over the interval.
package struct Schedule: Sendable {
    private let interval: Double
    private let origin: Double
    private var due: [Double]
    private var isRunning: [Bool]
    private var finished: [Double]

    package init(count: Int, interval: Double, now: Double) {
        self.interval = interval
        origin = now
        due = Array(repeating: now, count: count)
        finished = due
        isRunning = Array(repeating: false, count: count)
    }

    /// The endpoints that are due and not being probed. They count as running until `finish`.
    package mutating func take(at now: Double) -> [Int] {
        let ready = due.indices.filter { due[$0] <= now && !isRunning[$0] }
        for index in ready {
            let slot = origin + interval * Double(index + 1) / Double(due.count)
            due[index] = slot + interval * max(0, ((now - slot) / interval).rounded(.down) + 1)
            isRunning[index] = true
        }
        return ready
    }

    package mutating func finish(_ indices: [Int], at now: Double) {
        for index in indices {
            isRunning[index] = false
            finished[index] = now
        }
    }

    package mutating func hasten(_ index: Int, to time: Double) { due[index] = min(due[index], time) }

    /// How many have gone two intervals, and `grace` besides, without a finished probe.
    package func overdue(at now: Double, grace: Double) -> Int { finished.count { now - $0 > 2 * interval + grace } }
}
