import FoundationEssentials
import Model
import Support

/// The policies that one client takes from one file. A class, because many releases share one.
package final class PinSource: Sendable {
    package let file: String
    package let client: Client
    package let policies: [Policy]
    package let problems: [SourceProblem]
    /// Android's anchors for hosts that match no policy.
    package let baseAnchors: Anchors?
    /// Why a host that matches no policy may be pinned all the same.
    package let blindSpot: String?
    /// Why nothing at all can be said of this source.
    package let unreadable: String?
    /// The first thing in the file that makes its client throw.
    package let crash: SourceProblem?
    /// Pins seen in compiled code, without their hosts.
    package var loosePins: Set<Pin> { draft.loosePins }
    /// The hosts that failure reports go to.
    package var reportHosts: [String] { draft.reportHosts }
    package var origin: SourceDraft.Origin? { draft.origin }
    package let draft: SourceDraft
    private let positions: [String: [Int]]

    init(draft: SourceDraft) {
        self.draft = draft
        file = draft.file
        client = draft.client
        policies = draft.policies
        problems = draft.problems.distinct
        baseAnchors = draft.baseAnchors
        blindSpot = draft.blindSpot
        unreadable = draft.unreadable
        crash = draft.problems.first { $0.code == .configRejected }
        positions = Dictionary(grouping: draft.policies.indices) { draft.policies[$0].pattern.name }
    }

    package var constrainsAnything: Bool { policies.contains(where: \.constrains) || baseAnchors?.restricts == true }

    /// Some of its pinning is left to the build or to run time, or could not be followed.
    package var hasUnreadPinning: Bool { unreadable == nil && problems.contains { $0.code == .pinsUnreadable } }

    package var statedAnchors: [Anchors] { (policies.map(\.anchors) + [baseAnchors]).compactMap(\.self) }

    /// It was read whole, and pins nothing.
    package var pinsNothing: Bool {
        !constrainsAnything && unreadable == nil && crash == nil && blindSpot == nil
    }

    /// The policies with pins that apply to `host` and have not expired.
    package func currentPolicies(for host: Host, at time: Date) -> [Policy] {
        policies(for: host).filter { policy in
            policy.hasPinList && policy.expires.map { time < client.lapse(of: $0) } ?? true
        }
    }

    /// Every policy whose pattern matches, the most specific first.
    package func matching(_ host: Host) -> [Policy] { indices(matching: host).map { policies[$0] } }

    func indices(matching host: Host) -> [Int] {
        var found: [Int] = []
        var name = host.name.utf8[...]
        var depth = 0
        while true {
            for index in positions[String(Substring(name))] ?? [] where policies[index].pattern.reaches(depth: depth) {
                found.append(index)
            }
            guard let dot = name.firstIndex(of: UInt8(ascii: ".")) else { break }
            name = name[name.index(after: dot)...]
            depth += 1
        }
        return found + (positions["*"] ?? []).filter { policies[$0].pattern.reach == .everyHost }
    }

    /// The policies that the client applies to `host`.
    package func policies(for host: Host) -> [Policy] {
        client.rules.takesMostSpecificOnly ? Array(matching(host).prefix(1)) : matching(host)
    }

    /// Those of the most specific policy for `host`, or with none the base's.
    package func anchors(for host: Host) -> Anchors? {
        guard let policy = policies(for: host).first else { return baseAnchors }
        return policy.anchors
    }
}
