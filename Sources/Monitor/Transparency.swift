import Config
import Field
import FoundationEssentials
import History
import OSSupport
import PinCore

extension LoadedConfig {
    /// Polls one CT source for every pinned host, and stores what is new with the cursor, in one transaction.
    /// Returns the new findings and the outages. It blocks.
    package func poll(_ entry: FeedEntry, for assessments: [JudgedEndpoint], store: FailoverStore) throws -> (
        news: [Finding], outages: [Finding]
    ) {
        let environment = options.environment
        let feed = TransparencyFeed(
            name: entry.kind.rawValue, url: entry.url, token: try entry.token?.value(environment: environment),
            caFile: environment["SSL_CERT_FILE"])
        var (news, outages): ([Finding], [Finding]) = ([], [])
        func missed(_ assessment: JudgedEndpoint, _ cause: String) {
            outages.append(
                Finding(
                    .ctUnavailable, endpoint: assessment.endpoint.name, subject: feed.name, cause: feed.name,
                    "\(feed.name) could not tell what was issued for \(assessment.endpoint.host).",
                    detail: "The cause: \(cause).", fix: "Nothing is lost: the next poll goes on from the same place."))
        }
        for assessment in assessments.filter(isLookedUpInLogs).distinct(by: \.endpoint.host) {
            let (host, stem) = (assessment.endpoint.host, "ct \(feed.name) \(assessment.endpoint.host)")
            let (cursor, hasBaseline, pause) = try store.read { state throws(InputError) in
                (
                    try state.mark(stem), try state.mark(stem + " baseline") != nil,
                    try state.mark("ct \(feed.name) pause").flatMap(Date.init(iso:))
                )
            }
            if let pause, pause > Date(), pause < Date() + 2 * .day {
                missed(assessment, "it asked for a pause until \(pause.iso)")
                continue
            }
            guard assessment.sightings.contains(where: { !$0.chain.paths.isEmpty }) else {
                missed(assessment, "the host serves no valid chain to compare with")
                continue
            }
            let page = feed.poll(host, after: cursor, isBaseline: !hasBaseline)
            news += try store.settle { state throws(InputError) in
                var found: [Finding] = []
                // One key is one event, whichever source shows it, and whether as certificate or precertificate.
                for issuance in page.issuances where try state.mark("ct key \(host) \(issuance.key)") == nil {
                    try state.setMark("ct key \(host) \(issuance.key)", to: "seen")
                    guard hasBaseline, !assessment.ownKeys.contains(issuance.key),
                        try !state.knows(issuance.key, at: assessment.endpoint.name),
                        let finding = assessment.finding(for: issuance)
                    else { continue }
                    try state.add(finding, at: Date())
                    found.append(finding)
                }
                if let cursor = page.cursor { try state.setMark(stem, to: cursor) }
                if page.outage == nil { try state.setMark(stem + " baseline", to: "set") }
                if let wait = page.retryAfter { try state.setMark("ct \(feed.name) pause", to: (Date() + wait).iso) }
                return found
            }
            if let cause = page.outage { missed(assessment, cause) }
        }
        return (news, outages)
    }

    private func isLookedUpInLogs(_ assessment: JudgedEndpoint) -> Bool {
        fleet.pins(assessment.endpoint.host) && !assessment.endpoint.host.isAddress
    }

    /// Polls every CT source once, after a probe to learn what is served.
    package func transparency(progress: @escaping Progress) async throws -> Evaluation {
        guard !config.feeds.isEmpty, let path = statePath else {
            throw Failure.usage("ct needs `ct` sources in the config, and a state file for their cursors")
        }
        let (assessments, errors) = try await survey(endpoints(for: []), at: nil, progress: progress)
        guard assessments.contains(where: isLookedUpInLogs) else {
            throw Failure.usage("no watched host name is pinned, so there is nothing to look up")
        }
        let store = try FailoverStore(path: path)
        var findings: [Finding] = []
        for entry in config.feeds {
            let result = try await offPool { Result { try poll(entry, for: assessments, store: store) } }.get()
            findings += result.news + result.outages
        }
        return Evaluation(
            time: Date(), fleet: fleet, findings: findings, errors: errors + [store.trouble].compactMap(\.self))
    }
}
