import Checks
import FoundationEssentials
import Model
import Support
import Wording

/// Something that is coming, and who it locks out.
package struct Event: Sendable {
    package enum Kind: String, Sendable {
        case renewal, expiry
        case pinSetExpiry = "pin-set-expiry"
        case lifetimeCut = "lifetime-cut"
        case caChange = "ca-change"
    }

    package let kind: Kind
    package let time: Date
    package let endpoint: HostPort
    package var message: String
    package var lockedOut: [ReleaseInfo]
    /// Those whom it locks out if something that is not known goes the wrong way.
    package var atRisk: [ReleaseInfo] = []
    package var cut: CutEffect?
    /// It is a renewal of which nothing is known but the certificate that is served.
    package var isGuessedRenewal: Bool = false

    package init(kind: Kind, time: Date, endpoint: HostPort, message: String, lockedOut: [ReleaseInfo] = []) {
        self.kind = kind
        self.time = time
        self.endpoint = endpoint
        self.message = message
        self.lockedOut = lockedOut.joinedByRelease
    }
}

extension Event {
    init(_ event: AuthorityEvent, at endpoint: HostPort) {
        let kind: Kind =
            switch event.cause {
            case .announced, .rootLeaves: .caChange
            case .pinnedExpires, .expiresBeforeLeaf: .expiry
            }
        self.init(
            kind: kind, time: event.time, endpoint: endpoint, message: event.cause.text, lockedOut: event.lockedOut)
    }
}
