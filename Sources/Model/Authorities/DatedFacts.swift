import Support

/// From `day` on, no certificate is issued for longer than `maxDays`.
package struct LifetimeCut: Sendable {
    package let day: Day
    package let maxDays: Int
    package let source: String

    /// CA/Browser Forum Baseline Requirements, section 6.3.2.
    private static let forum: [LifetimeCut] = cuts(
        "ballot SC-081", ["2026-03-15": 200, "2027-03-15": 100, "2029-03-15": 47])
    /// Let's Encrypt's post of 2025-12-02, for its default profile. Its other profiles are shorter already.
    private static let letsEncrypt: [LifetimeCut] = cuts(
        KnownAuthority.letsEncrypt, ["2027-02-10": 64, "2028-02-16": 45])

    /// The cuts that bind certificates from `authority`, in order.
    package static func all(for authority: Endpoint.Authority) -> [LifetimeCut] {
        switch authority {
        case .private: []
        case .public: forum
        case .letsencrypt: (forum + letsEncrypt).sorted { $0.day < $1.day }
        }
    }

    private static func cuts(_ source: String, _ steps: KeyValuePairs<String, Int>) -> [LifetimeCut] {
        steps.compactMap { date, days in Day(date).map { LifetimeCut(day: $0, maxDays: days, source: source) } }
    }
}

/// A day that the config announces, from which some CA keys are no longer on the paths of new chains.
package struct AuthorityChange: Sendable {
    package let day: Day
    package let leaving: Set<Pin>
    package let note: String

    package init(day: Day, leaving: Set<Pin>, note: String) {
        self.day = day
        self.leaving = leaving
        self.note = note
    }
}

extension Chain {
    /// Whose rules on lifetimes bind it, as far as its certificates tell.
    package var authority: Endpoint.Authority {
        let known = signers.keys.compactMap { KnownAuthority.of($0.pin) }
        if known.contains(where: { $0.owner == KnownAuthority.letsEncrypt }) { return .letsencrypt }
        return known.isEmpty && !hasMozillaRoot ? .private : .public
    }
}
