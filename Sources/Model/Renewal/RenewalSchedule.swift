import Support

/// When an ACME client renews. With renewal information from the CA, it may come sooner on any day.
package enum RenewalSchedule: Equatable, Sendable {
    case timeLeft(Double)
    case afterIssue(Double)
    case partLeft(Double)
    /// A third of the lifetime left, or half of one under ten days.
    case lastThird
    /// cert-manager's: with `timeLeft` if the lifetime is longer than that, else with this part of it left.
    case exactly(timeLeft: Double?, elsePartLeft: Double)
    case byHand

    /// With less than this left, a certificate is running out, and one that is renewed by hand is due.
    package static func lastStretch(of lifetime: Double) -> Double { min(lifetime / 6, 30 * .day) }

    /// The certificate's age when it is renewed. Most clients run about twice a day, so it is no less than that.
    package func age(atRenewalOf lifetime: Double) -> Double {
        let age =
            switch self {
            case .timeLeft(let left): lifetime - left
            case .afterIssue(let age): age
            case .partLeft(let part): lifetime * (1 - part)
            case .lastThird: lifetime < 10 * .day ? lifetime / 2 : lifetime * 2 / 3
            case .exactly(let left, let part):
                lifetime - (left.flatMap { $0 > 0 && $0 < lifetime - 1 ? $0 : nil } ?? lifetime * part)
            case .byHand: lifetime - RenewalSchedule.lastStretch(of: lifetime)
            }
        if case .exactly = self { return max(age, 60) }
        return max(age, min(12 * .hour, lifetime / 2), 60)
    }
}
