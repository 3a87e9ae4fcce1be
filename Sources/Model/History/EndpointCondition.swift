import FoundationEssentials

/// How an endpoint stood at the last look. Each change of it is an entry of the record.
package struct EndpointCondition: Codable, Equatable, Sendable {
    /// The codes of entries of the kind `period`.
    package enum Turn: String, Sendable {
        case watched, unwatched, outage, recovered, waived, blind, seen
        /// Users are refused with the config's consent, or no longer are.
        case accepted, readmitted
        /// These two name no endpoint: the first look of all, and a look after a time with none.
        case began, resumed
    }

    package var isWatched: Bool = false
    /// Users are refused. Only a look that leaves no verdict open ends that.
    package var isOut: Bool = false
    /// The releases that the present outage has hit. An empty name stands for all users.
    package var usersOut: [String]?
    /// Users of a live release are refused, and the config accepts that.
    package var hasAcceptedLoss: Bool?
    /// Some verdict is unknown.
    package var isBlind: Bool = false
    /// The leaf keys that it has served most recently.
    package var keys: [Pin] = []

    package init() {}
}

/// When everything was last looked at, and how long the next look may then take.
package struct LastLook: Codable, Sendable {
    /// One run that is missed is no gap yet.
    private static let intervalsInGap: Double = 2.5
    private static let shortestGap: Double = 5

    package let time: Date
    package let interval: Double

    package init(at time: Date, interval: Double) {
        self.time = time
        self.interval = interval
    }

    package func isOverdue(at now: Date) -> Bool {
        now.timeIntervalSince(time) > max(LastLook.shortestGap, LastLook.intervalsInGap * interval)
    }
}
