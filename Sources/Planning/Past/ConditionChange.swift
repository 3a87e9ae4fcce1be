import Checks
import FoundationEssentials
import Model
import Support
import Verdicts
import Wording

extension EndpointCondition {
    private static let mostKeys: Int = 64

    /// Takes in a look, and returns what is to be recorded of it. With `isScheduled`, the endpoint is looked at again
    /// and again.
    package mutating func see(_ result: EndpointResult, isScheduled: Bool, at time: Date) -> [HistoryEntry] {
        var entries: [HistoryEntry] = []
        func record(_ turn: Turn, _ message: String = "") {
            entries.append(
                HistoryEntry(
                    time: time, kind: .period, code: turn.rawValue, endpoint: result.judged.name, message: message))
        }
        let outages = result.findings.filter { $0.state == .outage }
        // With --connect, the servers that were at fault may not have been asked.
        let isPartial = result.judged.settings.isRedirected
        let isOpen = result.gaps.contains { $0.kind == .unknownVerdict }
        if isScheduled, !isWatched { record(.watched) }
        if isOpen != isBlind {
            let cause = result.findings.first { $0.gap?.kind == .unknownVerdict }?.headline
            record(isOpen ? .blind : .seen, isOpen ? cause ?? "The outcome of some release is not known." : "")
        }
        let tolerated = result.findings.filter { $0.code == .lockoutAccepted || $0.isRefusal && $0.waiver != nil }
        let losses = tolerated.filter { !$0.addresses.isEmpty && ($0.release?.status ?? .live) == .live }
        let (before, users) = (usersOut ?? [], outages.userNames)
        if !outages.isEmpty, !isOut || !Set(users).isSubset(of: before) {
            record(.outage, outages.account)
        } else if outages.isEmpty, isOut, !isOpen, !isPartial {
            let isStillRefused =
                tolerated.contains { $0.waiver != nil } || tolerated.userNames.contains(where: before.contains)
            record(isStillRefused ? .waived : .recovered)
        }
        if !losses.isEmpty, hasAcceptedLoss != true {
            record(.accepted, losses.account)
            hasAcceptedLoss = true
        } else if losses.isEmpty, hasAcceptedLoss == true, !isOpen {
            record(.readmitted)
            hasAcceptedLoss = nil
        }
        for leaf in result.judged.chains.map(\.leaf).distinct(by: \.pin) where !keys.contains(leaf.pin) {
            var entry = HistoryEntry(
                time: time, kind: .key, code: leaf.key.kind.description, endpoint: result.judged.name,
                message: leaf.notBefore.iso)
            entry.id = leaf.pin.base64
            entries.append(entry)
            keys = (keys + [leaf.pin]).suffix(EndpointCondition.mostKeys)
        }
        isWatched = isWatched || isScheduled
        isOut = !outages.isEmpty || isOut && (isOpen || isPartial)
        usersOut = isOut ? (before + users).distinct : nil
        isBlind = isOpen
        return entries
    }
}

extension [Finding] {
    /// Who is refused, for the record.
    package var account: String { FindingGroup.groups(of: self).map(\.headline).distinct.joined(separator: " ") }

    fileprivate var userNames: [String] { flatMap { $0.release == nil ? [""] : $0.releases.map(\.name) } }
}
