/// The kinds of evidence that a check may need, and that a gap may leave unseen.
package struct Inputs: OptionSet, Hashable, Sendable {
    package let rawValue: UInt16

    package init(rawValue: UInt16) { self.rawValue = rawValue }

    /// The run itself, which every check needs.
    package static let run: Inputs = Inputs(rawValue: 1 << 0)
    /// The chains that an endpoint serves, with each release's outcome.
    package static let verdicts: Inputs = Inputs(rawValue: 1 << 1)
    /// This machine's own way to the servers.
    package static let network: Inputs = Inputs(rawValue: 1 << 2)
    /// Those of the release in question, or with none those of all.
    package static let pins: Inputs = Inputs(rawValue: 1 << 3)
    /// The file in which the fault was seen.
    package static let file: Inputs = Inputs(rawValue: 1 << 4)
    package static let remoteSets: Inputs = Inputs(rawValue: 1 << 5)
    /// The backup keys and the planned one.
    package static let spareKeys: Inputs = Inputs(rawValue: 1 << 6)
    /// Every key of an endpoint that the packages are searched for.
    package static let packageKeys: Inputs = Inputs(rawValue: 1 << 7)
    /// An ACME client's files. Without any, the check does not apply.
    package static let lineages: Inputs = Inputs(rawValue: 1 << 8)
    package static let lineagesIfAny: Inputs = Inputs(rawValue: 1 << 9)
    package static let nextKey: Inputs = Inputs(rawValue: 1 << 10)
    package static let installFolder: Inputs = Inputs(rawValue: 1 << 11)
    package static let renewalWindow: Inputs = Inputs(rawValue: 1 << 12)
    /// What only a daemon knows of itself.
    package static let daemon: Inputs = Inputs(rawValue: 1 << 13)
    /// What the `staging` addresses serve.
    package static let staging: Inputs = Inputs(rawValue: 1 << 14)
    /// The lists of the served leaves' CAs.
    package static let revocations: Inputs = Inputs(rawValue: 1 << 15)
    package static let all: Inputs = Inputs(rawValue: .max)
}
