import FoundationEssentials
import Support

/// A refused renewal that the hook has taken out of the ACME client's files. It is stored beside them as JSON, so a new
/// member must be optional.
package struct Hold: Codable, Sendable {
    /// One certificate, as far as a hold must know it.
    package struct Leaf: Codable, Equatable, Sendable {
        package let fingerprint: String
        package let key: String
        package let notBefore: Date
        package let notAfter: Date

        package init(_ certificate: Certificate) {
            fingerprint = certificate.fingerprint.base64
            key = certificate.pin.base64
            notBefore = certificate.notBefore
            notAfter = certificate.notAfter
        }
    }

    /// Settings that keep the client from ordering for a while.
    package struct Pause: Codable, Sendable {
        package let end: Date
        package let settings: [String: String]
        /// What those of them were that had a value.
        package let earlier: [String: String]

        package init(end: Date, settings: [String: String], earlier: [String: String]) {
            self.end = end
            self.settings = settings
            self.earlier = earlier
        }
    }

    /// Let's Encrypt gives back one of its five duplicate certificates every 34 hours.
    package static let retryPeriod: Double = 2 * .day
    /// After this many holds in a row, something that cannot be seen makes the client repeat its mistake.
    package static let mostQuickRetries: Int = 2

    package let refused: Leaf
    package let restored: Leaf
    /// The names that were asked for.
    package var names: [String]
    /// Why it was refused, in sentences.
    package var reasons: [String] = []
    /// How many renewals in a row were refused.
    package var count: Int = 1
    /// The refused run had set the client to another CA, and that was undone.
    package var changedAuthority: Bool = false
    /// The settings that were put back make the client's next renewal a good one.
    package var fixesItself: Bool = false
    /// What must be done about a setting that pinwatch could not put right, as a sentence.
    package var obstacle: String?
    /// When the client will order again.
    package var nextOrder: Date?
    package var pause: Pause?
    /// From then on, a refused renewal goes ahead. Nil once an accepted one has come, and only names are missing.
    package var deadline: Date?
    /// The client's command that orders the names that were asked for, for the accepted key.
    package var command: String?
    /// False until the files are changed and the alert is queued.
    package var isFinished: Bool = false

    package init(refused: Certificate, restored: Certificate) {
        self.refused = Leaf(refused)
        self.restored = Leaf(restored)
        names = refused.hostNames
    }

    /// The last moment at which `restored` is worth keeping in the client's files. It leaves a daily client one run
    /// before the end, or a client that runs twice a day one if that run will mend the hold. A chain that nobody trusts
    /// helps nobody, so it gets only the last two runs of the timer.
    package static func deadline(keeping restored: Certificate, fixesItself: Bool, isTrusted: Bool) -> Date {
        restored.notAfter - min(isTrusted ? 36 * .hour : .hour / 2, restored.lifetime / 4)
            / (fixesItself && isTrusted ? 3 : 1)
    }

    /// When the refused renewal goes ahead. Nil if it ends too soon after the restored one to be of use.
    package var goesAhead: Date? { deadline.flatMap { Hold.isWorthIt(refused, after: restored, from: $0) ? $0 : nil } }

    /// It adds more time than is given up.
    package static func isWorthIt(_ refused: Leaf, after restored: Leaf, from deadline: Date) -> Bool {
        refused.notAfter.timeIntervalSince(restored.notAfter) > restored.notAfter.timeIntervalSince(deadline)
    }

    package func missingNames(in leaf: Certificate) -> [String] { leaf.missing(names) }

    /// No renewal has come since, if the client has `leaf`.
    package func isLatest(with leaf: Certificate) -> Bool {
        Leaf(leaf) == restored || (!isFinished && Leaf(leaf) == refused)
    }

    package func isOpen(with leaf: Certificate) -> Bool { isLatest(with: leaf) || !missingNames(in: leaf).isEmpty }
}

extension Certificate {
    /// Those of `names` that it is not valid for.
    package func missing(_ names: [String]) -> [String] {
        names.filter { !hostNames.contains($0) && Host(canonical: $0).map(covers) != true }
    }
}

/// What pinwatch's own folder among an ACME client's files says of a lineage.
package struct GuardState: Sendable {
    /// `pinwatch guard` has set it up.
    package var isSetUp: Bool = false
    /// There is a pair that the hook could put back.
    package var hasPair: Bool = false
    /// The client's present pair is the one that was accepted last.
    package var isPresentAccepted: Bool = false
    /// Set only while it is open.
    package var hold: Hold?
    /// Why the folder could not be read.
    package var gap: Gap.Cause?

    package init() {}
}
