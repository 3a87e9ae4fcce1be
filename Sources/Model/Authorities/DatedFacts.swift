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

/// A day from which some CA keys are no longer on the paths of new chains.
package struct AuthorityChange: Sendable {
    package let day: Day
    package let leaving: Set<Pin>
    package let note: String

    package init(day: Day, leaving: Set<Pin>, note: String) {
        self.day = day
        self.leaving = leaving
        self.note = note
    }

    /// Sources: pki.goog, Let's Encrypt's page of its certificates, and section 7.4 of Mozilla's root store policy,
    /// which ends trust in a root 15 years after its key was made. For Starfield and USERTrust the start of the
    /// certificate stands for that day.
    package static let announced: [AuthorityChange] = [
        change(
            "2027-04-15", ["Starfield Services Root Certificate Authority - G2"],
            "Mozilla's trust in Starfield Services Root G2 is expected to end"),
        change(
            "2028-04-15", ["USERTrust RSA Certification Authority", "USERTrust ECC Certification Authority"],
            "Mozilla's trust in the USERTrust roots is expected to end"),
        change(
            "2029-04-15", ["DigiCert Global Root G2", "DigiCert Global Root G3"],
            "Mozilla's trust in DigiCert Global Root G2 and G3 ends"),
        change("2028-01-28", ["GlobalSign Root CA"], "GlobalSign Root CA and its cross-signs of Google's roots expire"),
        change(
            "2028-09-02", ["YE1", "YE2", "YE3", "YR1", "YR2", "YR3"], "Let's Encrypt's YE and YR intermediates expire"),
        change("2030-06-04", ["ISRG Root X1"], "trust in ISRG Root X1 is expected to end"),
        change("2035-09-04", ["ISRG Root X2"], "trust in ISRG Root X2 is expected to end"),
    ].compactMap(\.self)

    private static func change(_ date: String, _ names: Set<String>, _ note: String) -> AuthorityChange? {
        Day(date).map {
            AuthorityChange(
                day: $0, leaving: Set(KnownAuthority.all.filter { names.contains($0.name) }.map(\.pin)), note: note)
        }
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
