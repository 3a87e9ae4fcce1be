import Support

/// When an ACME client renews. With renewal information from the CA, it may come sooner on any day.
package enum RenewalSchedule: Equatable, Sendable {
    case timeLeft(Double)
    case afterIssue(Double)
    case partLeft(Double)
    /// A third of the lifetime left, or half of one under ten days.
    case lastThird
    case byHand

    /// The certificate's age when it is renewed. Clients run about twice a day, so it is never less than that.
    package func age(atRenewalOf lifetime: Double) -> Double {
        let age =
            switch self {
            case .timeLeft(let left): lifetime - left
            case .afterIssue(let age): age
            case .partLeft(let part): lifetime * (1 - part)
            case .lastThird: lifetime < 10 * .day ? lifetime / 2 : lifetime * 2 / 3
            case .byHand: lifetime - min(lifetime / 6, 30 * .day)
            }
        return max(age, min(12 * .hour, lifetime / 2), 60)
    }
}
