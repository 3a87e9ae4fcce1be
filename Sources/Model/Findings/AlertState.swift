/// What a finding means for users, most pressing first.
package enum AlertState: String, Codable, CaseIterable, Comparable, Sendable {
    /// Users are refused now.
    case outage
    /// A bad renewal was stopped.
    case held
    /// Users will be refused, or may be.
    case atRisk = "at-risk"
    /// Something could not be read, reached or decided.
    case blind
    case notice

    private var rank: Int { AlertState.allCases.firstIndex(of: self) ?? 0 }

    package static func < (left: AlertState, right: AlertState) -> Bool { left.rank < right.rank }
}
