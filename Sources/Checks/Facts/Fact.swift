import Model
import Support

/// What a check found, beyond the members of its finding. It is data: the target `Wording` makes the sentences.
package indirect enum Fact: Sendable {
    case refusal(RefusalFact)
    case chain(ChainFact)
    case candidate(CandidateFact)
    case renewal(RenewalFact)
    case outlook(OutlookFact)
    case hook(HookFact)
    case pins(PinFact)
    case release(ReleaseFact)
    case outside(OutsideFact)
    /// A gap of pinwatch's own, with the hosts that it bears on.
    case gap(Gap.Cause, hosts: [String] = [])
    /// It came in words: from a file's reader, from the state file or from another machine.
    case worded(Words)
}

/// What people are told of one finding.
package struct Words: Codable, Equatable, Sendable {
    /// One sentence.
    package var headline: String
    package var detail: String?
    package var fix: String

    package init(_ headline: String, detail: String? = nil, fix: String) {
        self.headline = headline
        self.detail = detail
        self.fix = fix
    }
}
