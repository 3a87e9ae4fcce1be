import Checks
import FoundationEssentials
import Model
import Support

/// An address at which a problem was seen.
struct FaultyAddress: Codable, Equatable, Sendable {
    /// An address that DNS has not given for this long may have left.
    static let grace: Double = .hour

    /// The config's `connect` spelt it out.
    var isConfigured: Bool = false
    /// When DNS last gave it, if it no longer does.
    var missingSince: Date?
    /// It answered the last look though DNS did not give it, so one silent look does not show that it has left.
    var answersUnlisted: Bool = false

    func isPastGrace(at time: Date) -> Bool {
        missingSince.map { time.timeIntervalSince($0) >= FaultyAddress.grace } ?? false
    }
}

/// What one look at an endpoint says of its addresses.
struct ProbedAddresses: Sendable {
    /// A CDN hands out addresses without end. Past this many, those that have been missing longest are forgotten.
    private static let mostAddresses: Int = 64

    /// Those that completed every handshake.
    private let judged: Set<String>
    /// Those that DNS or the config gave.
    private let listed: Set<String>
    private let configured: Set<String>
    /// The list is all that the host has.
    private let isListWhole: Bool
    let isRedirected: Bool

    init(_ seen: EndpointEvidence) {
        let probed = Set(seen.observations.compactMap(\.address))
        judged = probed.subtracting(seen.observations.filter { $0.chain == nil }.compactMap(\.address))
        listed = probed.union(seen.skippedAddresses).subtracting(seen.formerAddresses)
        isRedirected = seen.endpoint.isRedirected
        configured = isRedirected ? [] : Set(seen.endpoint.connect.map(\.description))
        isListWhole = !isRedirected && !judged.isEmpty && seen.observations.allSatisfy { $0.address != nil }
    }

    /// Brings a problem's addresses up to date, and returns whether one was dropped because it has left. Unless
    /// `mayClear`, this look says nothing of the fault where it does not see it.
    func review(_ problem: inout Problem, faultyAt faulty: [String], mayClear: Bool, at time: Date) -> Bool {
        var hasLeft = false
        // Nodes can be seen to agree only all at once.
        let isSeenWhole =
            problem.finding.code != .nodesDisagree || !isRedirected || judged.isSuperset(of: problem.addresses.keys)
        for name in Set(faulty).union(problem.addresses.keys) {
            var address = problem.addresses[name] ?? FaultyAddress()
            let wasConfigured = address.isConfigured
            if isListWhole {
                address.isConfigured = configured.contains(name)
                address.missingSince = listed.contains(name) ? nil : address.missingSince ?? problem.seenTime
            } else if configured.contains(name) {
                address.isConfigured = true
            }
            let didAnswer = address.answersUnlisted
            if isListWhole { address.answersUnlisted = !listed.contains(name) && judged.contains(name) }
            problem.addresses[name] = address
            guard mayClear, !faulty.contains(name) else { continue }
            if judged.contains(name) {
                if isSeenWhole { problem.addresses[name] = nil }
            } else if isListWhole, !listed.contains(name),
                wasConfigured || (!didAnswer && address.isPastGrace(at: time))
            {
                problem.addresses[name] = nil
                hasLeft = true
            }
        }
        let missing = problem.addresses.compactMap { name, address in
            address.missingSince.map { (since: $0, name: name) }
        }
        for oldest in missing.sorted(by: <).dropLast(ProbedAddresses.mostAddresses) {
            problem.addresses[oldest.name] = nil
        }
        return hasLeft
    }
}
