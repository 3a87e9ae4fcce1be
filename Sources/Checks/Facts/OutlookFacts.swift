import Support

/// About the chains that may come next. A `command` prints the pins to ship.
package enum OutlookFact: Sendable {
    case nextChain(NextChainRisk, users: String, command: String)
    case stagingRefused(users: String, why: String, at: [String])
    /// With no failure, some verdict is unknown.
    case stagingUnknown([String])
    case lateRenewal(LineageSummary, due: Day, end: Day)
    case likelyProvider(String)
    case oldTable(Day)
}
