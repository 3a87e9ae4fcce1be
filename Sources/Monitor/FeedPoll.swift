import Checks
import Config
import Field
import FoundationEssentials
import Model
import State
import Support
import Verdicts

/// One poll of one Certificate Transparency source, for every pinned host. It blocks.
package struct FeedPoll: Sendable {
    package struct Outcome: Sendable {
        /// The certificates whose keys were new. They are stored as changes already.
        package var news: [HostPort: [Issuance]] = [:]
        package var gaps: [Gap] = []
    }

    /// A longer pause than this was stored under a wrong clock.
    private static let longestPause: Double = 2 * .day

    private let entry: FeedEntry
    private let catalog: ReleaseCatalog
    private let environment: [String: String]
    private let store: FallbackStore

    package init(_ entry: FeedEntry, catalog: ReleaseCatalog, environment: [String: String], store: FallbackStore) {
        self.entry = entry
        self.catalog = catalog
        self.environment = environment
        self.store = store
    }

    static func looksUp(_ host: Host, in catalog: ReleaseCatalog) -> Bool {
        !host.isAddress
            && catalog.releases.contains {
                $0.constrains(host) || ($0.hasUnknownPins(for: host) && $0.sources[0].origin == nil)
            }
    }

    /// Under a quota the hosts take turns: a poll starts with the one at which the last was stopped.
    package func run(for endpoints: [EndpointEvidence]) -> Outcome {
        var outcome = Outcome()
        let all = endpoints.filter { FeedPoll.looksUp($0.endpoint.host, in: catalog) }.distinct(by: \.endpoint.host)
        var turn: String?
        do { turn = try mark(turnMark) } catch { outcome.gaps.append(Gap(.unreadable(.feedInput, error))) }
        let first = all.firstIndex { $0.endpoint.host.name == turn } ?? 0
        let queue = Array(all[first...] + all[..<first])
        for (position, seen) in queue.enumerated() {
            let name = seen.endpoint.name
            // A host that uses up a whole quota must not keep the others waiting.
            let next = queue[position == 0 ? 1 % queue.count : position].endpoint.host
            var outage: String?
            do { (outcome.news[name], outage) = try poll(seen, nextIfStopped: next) } catch {
                outage = error.description
                outcome.gaps.append(Gap(.unreadable(.feedInput, error)))
            }
            if let outage {
                outcome.gaps.append(Gap(.feedUnavailable(feed: entry.kind.rawValue, cause: outage), endpoint: name))
            }
        }
        return outcome
    }

    private var turnMark: String { "ct \(entry.kind.rawValue) turn" }

    private func mark(_ name: String) throws(InputError) -> String? {
        try store.update { transaction, _ throws(InputError) in try transaction.state.mark(name) }
    }

    /// Stores what is new with the cursor, in one transaction.
    private func poll(_ seen: EndpointEvidence, nextIfStopped next: Host) throws(InputError) -> (
        news: [Issuance], outage: String?
    ) {
        let feed = TransparencyFeed(
            name: entry.kind.rawValue, url: entry.url, token: try entry.token?.value(environment: environment),
            caFile: environment["SSL_CERT_FILE"])
        let host = seen.endpoint.host
        let cursorMark = "ct \(feed.name) \(host)"
        let baselineMark = cursorMark + " baseline"
        let pauseMark = "ct \(feed.name) pause"
        if let pause = try mark(pauseMark).flatMap(Date.init(iso:)), pause > Date(),
            pause < Date() + FeedPoll.longestPause
        {
            return ([], "it asked for a pause until \(pause.iso)")
        }
        let endpoint = JudgedEndpoint(seen, catalog: catalog, at: Date())
        guard !endpoint.rootedChains.isEmpty else { return ([], "the host serves no valid chain to compare with") }
        guard try store.update({ transaction, _ in transaction.knowsPast }) else {
            return ([], "the state file, which has its cursor, cannot be read")
        }
        let hasBaseline = try mark(baselineMark) != nil
        let page = feed.poll(host, after: try mark(cursorMark), isBaseline: !hasBaseline)
        let news = try store.update { transaction, _ throws(InputError) in
            let state = transaction.state
            var news: [Issuance] = []
            // One key is one event, whichever source shows it, and whether as certificate or precertificate.
            for issuance in page.issuances {
                // A new source's baseline must not hide a key that another source has yet to report.
                let keyMark = "ct key \(host) \(issuance.key)"
                let ownMark = "\(keyMark) in the baseline of \(feed.name)"
                guard try state.mark(keyMark) == nil, try state.mark(ownMark) == nil else { continue }
                try state.setMark(page.isBaseline ? ownMark : keyMark, to: "seen")
                guard !page.isBaseline, !seen.ownKeys.contains(issuance.key),
                    try !state.knows(issuance.key, at: endpoint.name),
                    let finding = LoggedCertificateRule.finding(for: issuance, at: endpoint)
                else { continue }
                try state.add(finding, at: Date())
                news.append(issuance)
            }
            if let cursor = page.cursor { try state.setMark(cursorMark, to: cursor) }
            if page.outage == nil { try state.setMark(baselineMark, to: "set") }
            if let wait = page.retryAfter {
                // The stored time has no fractions of a second, so it is rounded up.
                try state.setMark(pauseMark, to: (Date() + wait + 1).iso)
                try state.setMark(turnMark, to: next.name)
            }
            return news
        }
        return (news, page.outage)
    }
}
