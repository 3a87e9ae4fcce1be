import Alerting
import Channels
import Config
import FoundationEssentials
import Loading
import Model
import State
import Support
import System

/// The config's alert channels, with their secrets fetched.
package struct Notifier: Sendable {
    package private(set) var senders: [ChannelSender] = []
    /// Those of all channels. One that cannot be used still gets its alerts queued.
    package private(set) var filters: [AlertFilter] = []
    /// Why some channel cannot be used. The others work all the same.
    package private(set) var errors: [InputError] = []
    private var heartbeats: [(name: String, heartbeat: Heartbeat)] = []
    private var statePath: String?
    private var configPath: String?

    /// It has no channel.
    package init() {}

    package init(_ loaded: LoadedConfig) {
        self.init(loaded.config, environment: loaded.options.environment)
        statePath = loaded.state.path
        configPath = loaded.configPath
    }

    init(_ config: Config, environment: [String: String]) {
        for entry in config.channels {
            if entry.service is any Channel.Type { filters.append(entry.filter) }
            do throws(InputError) {
                let service = try entry.makeService(interval: config.daemon.interval, environment: environment)
                if let channel = service as? any Channel {
                    senders.append(ChannelSender(filter: entry.filter, channel: channel))
                }
                if let heartbeat = service as? Heartbeat { heartbeats.append((entry.filter.channel, heartbeat)) }
            } catch {
                errors.append(error)
            }
        }
    }

    /// Runs `commit` on the state file, then sends all that waits, reminders too. If the state file cannot be used,
    /// the alerts still go out, as if they were new. `beats` also fetches the heartbeats.
    func tell<Value>(beats: Bool, _ commit: (StateFile) throws(InputError) -> Value) async throws(InputError) -> (
        value: Value, gaps: [Gap]
    ) {
        var gaps: [Gap] = []
        let store: FailoverStore
        do { store = try FailoverStore(path: statePath) } catch {
            gaps.append(Gap(.unreadable(.stateFile, error)))
            store = try FailoverStore(path: nil)
        }
        let value = try store.settle { state throws(InputError) in
            let value = try commit(state)
            try state.remind(filters, at: Date())
            return value
        }
        let failures = await deliver(store) + (beats ? await beat() : [])
        if let error = store.trouble { gaps.append(Gap(.unreadable(.stateFile, error))) }
        let unsent = errors + failures.map { InputError(file: configPath ?? "alerts", $0) }
        return (value, gaps + unsent.map { Gap(.alertNotSent($0)) })
    }

    package func beat() async -> [String] {
        await pings().compactMap { name, cause in cause.map { "the heartbeat \(name) failed: \($0)" } }
    }

    /// Sends every channel a made-up problem and its end. The cause is nil for each that took both.
    func test() async -> [(channel: String, cause: String?)] {
        let finding = Finding(.testAlert, "This is a test of pinwatch's alerts. Nothing is wrong.", fix: "Nothing.")
        let results = await sideBySide(senders) { sender in
            if let problem = sender.send(Alert(.firing, [finding], at: Date())) {
                return (sender.filter.channel, Optional(problem.cause))
            }
            pause(seconds: sender.channel.pause)
            return (sender.filter.channel, sender.send(Alert(.resolved, [finding], at: Date()))?.cause)
        }
        return results + (await pings())
    }

    /// Empties the outbox once, all channels side by side. Returns what went wrong.
    private func deliver(_ store: FailoverStore) async -> [String] {
        await sideBySide(senders) { sender in
            let problems = sender.drain(store)
            return (problems.isEmpty ? [sender.refresh(store)].compactMap(\.self) : problems).map(sender.describe)
        }
        .flatMap(\.self)
    }

    private func pings() async -> [(String, String?)] {
        await sideBySide(heartbeats) { name, heartbeat in
            do throws(Undelivered) { try heartbeat.ping() } catch { return (name, error.cause) }
            return (name, nil)
        }
    }
}
