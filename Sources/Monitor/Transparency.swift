import Config
import FoundationEssentials
import Loading
import Model
import Rules
import Support
import System

/// Polls every Certificate Transparency source once, after a probe to learn what is served.
package enum Transparency {
    package static func run(_ loaded: LoadedConfig, progress: @escaping Progress) async throws -> Evaluation {
        guard !loaded.config.feeds.isEmpty, let path = loaded.state.path else {
            throw Failure.usage("ct needs `ct` sources in the config, and a state file for their cursors")
        }
        let fleet = await loaded.fleetWithRemoteSets()
        let seen = try await Observer.survey(loaded.endpoints(for: [], in: fleet), with: loaded, progress: progress)
        guard seen.contains(where: { FeedPoll.looksUp($0.endpoint.host, in: fleet) }) else {
            throw Failure.usage("no watched host name is pinned, so there is nothing to look up")
        }
        let store = FailoverStore(path: path, environment: loaded.options.environment)
        try store.requireKnownFormat()
        var evidence = Evidence(endpoints: seen)
        for entry in loaded.config.feeds {
            let poll = FeedPoll(entry, fleet: fleet, environment: loaded.options.environment, store: store)
            let result = await offPool { poll.run(for: seen) }
            evidence.gaps += result.gaps
            for index in seen.indices {
                evidence.endpoints[index].issuances += result.news[seen[index].endpoint.name] ?? []
            }
        }
        if let error = store.failure { evidence.gaps.append(Gap(.unreadable(.stateFile, error))) }
        return evaluate(evidence, fleet: fleet, purpose: .transparency, at: Date())
    }
}
