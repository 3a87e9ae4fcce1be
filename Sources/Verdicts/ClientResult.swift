import Model
import Support

package enum Outcome: String, Sendable { case connects, refused, unknown }

package enum Reason: String, Sendable {
    case pinMismatch = "pin-mismatch"
    case untrusted, expired
    case notYetValid = "not-yet-valid"
    case wrongHost = "wrong-host"
    case unsupportedKey = "unsupported-key"
    case unsupportedProtocol = "unsupported-protocol"
    /// The device trusts a root of that name, and the root's key is not at hand.
    case rootUnknown = "root-unknown"
    case revoked
    /// The stapled OCSP answer has run out, or is none for this certificate.
    case badStaple = "bad-staple"
    case appCrashes = "app-crashes"
    case unreachable
    case pinsUnreadable = "pins-unreadable"
    case pathDependent = "path-dependent"
}

/// What one client makes of one chain.
package struct ClientResult: Equatable, Sendable {
    /// The step at which a connection ends.
    package enum Stage: Sendable {
        case setUp
        /// Ordinary validation.
        case chain
        /// A root that this device lacks, or a limit that it has and others do not.
        case device
        case pins
    }

    package var outcome: Outcome
    /// False when no pin is enforced for this host at this time.
    package var pinned: Bool = false
    package var reason: Reason?
    package var stage: Stage = .pins
    package var matched: [Pin] = []
    /// The reason, as a sentence.
    package var detail: String = ""
    /// The policy that decided it.
    package var place: Place?
    /// The path on which the pins were tried.
    package var path: [Certificate] = []
    /// The device has none of the roots that the chain leads to.
    package var lacksRoot: Bool = false
    /// Those that would have to change to let it in.
    package var serverSettings: TLSSettings = []
    /// False if the server sends this client another of its certificates.
    package var isSent: Bool = true
    /// What it rests on that nobody has confirmed, as a sentence.
    package var assumption: String?
    package var dissent: Dissent?

    /// The chain is valid for some clients, and this one's pins or device refuse it.
    package var isLockout: Bool { outcome == .refused && (stage == .pins || stage == .device) }

    package static let notPinned: ClientResult = ClientResult(outcome: .connects)

    package static func refused(_ reason: Reason, stage: Stage, _ detail: String, at place: Place? = nil)
        -> ClientResult
    {
        ClientResult(
            outcome: .refused, pinned: stage == .pins, reason: reason, stage: stage, detail: detail, place: place)
    }

    package static func unknown(_ reason: Reason, stage: Stage = .pins, _ detail: String) -> ClientResult {
        ClientResult(outcome: .unknown, pinned: stage == .pins, reason: reason, stage: stage, detail: detail)
    }

    /// The position of the result that decides, among checks that must all pass.
    static func decisive(among parts: [ClientResult]) -> Int? {
        parts.firstIndex { $0.outcome == .refused } ?? parts.firstIndex { $0.outcome == .unknown }
            ?? parts.lastIndex(where: \.pinned) ?? parts.indices.first
    }

    /// The result of checks that must all pass.
    static func all(_ parts: [ClientResult]) -> ClientResult {
        guard var result = decisive(among: parts).map({ parts[$0] }) else { return .notPinned }
        result.pinned = parts.contains(where: \.pinned)
        if result.outcome == .connects { result.matched = parts.flatMap(\.matched).distinct }
        return result
    }

    /// The result when the system takes one of these paths, and nobody can say which.
    static func ofSystemPick(_ perPath: [ClientResult]) -> ClientResult {
        guard perPath.contains(where: { $0.outcome != perPath[0].outcome }) else { return perPath[0] }
        var open = unknown(.pathDependent, "The chain has several valid paths, and the pins match only some of them.")
        open.place = perPath.compactMap(\.place).first
        return open
    }
}

/// The states of a device in which a connection fares worse than in its others.
package final class Dissent: Equatable, Sendable {
    package let states: [DeviceState]
    package let result: ClientResult

    init(states: [DeviceState], result: ClientResult) {
        self.states = states
        self.result = result
    }

    package static func == (left: Dissent, right: Dissent) -> Bool { left === right }
}
