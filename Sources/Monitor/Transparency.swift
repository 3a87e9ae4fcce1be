import Checks
import Config
import FoundationEssentials
import Loading
import Model
import Support
import Surveying
import System

/// Polls every Certificate Transparency source once, after a probe to learn what is served.
package enum Transparency {
    package static func run(_ loaded: LoadedConfig, progress: @escaping Progress) async throws -> Evaluation {
        guard !loaded.config.feeds.isEmpty, let path = loaded.state.path else {
            throw Failure.usage("ct needs `ct` sources in the config, and a state file for their cursors")
        }
        let catalog = await loaded.catalogWithRemoteSets()
        let seen = try await Observer.survey(loaded.endpoints(for: [], in: catalog), with: loaded, progress: progress)
        guard seen.contains(where: { FeedPoll.looksUp($0.endpoint.host, in: catalog) }) else {
            throw Failure.usage("no watched host name is pinned, so there is nothing to look up")
        }
        let store = FallbackStore(path: path)
        try store.requireKnownFormat()
        var logged = seen
        var gaps: [Gap] = []
        for entry in loaded.config.feeds {
            let poll = FeedPoll(entry, catalog: catalog, environment: loaded.options.environment, store: store)
            let result = await offPool { poll.run(for: seen) }
            gaps += result.gaps
            for index in seen.indices {
                logged[index].issuances += result.news[seen[index].endpoint.name] ?? []
            }
        }
        if let error = store.failure { gaps.append(Gap(.unreadable(.stateFile, error))) }
        return evaluate(logsOf: logged, gaps: gaps, catalog: catalog, at: Date())
    }
}
