import Alerting
import Channels
import Checks
import Config
import FoundationEssentials
import Loading
import Model
import Output
import Support
import System
import Wording

/// The config's alert channels, with their secrets fetched.
package struct Notifier: Sendable {
    package private(set) var senders: [ChannelSender] = []
    /// The queues of all channels. A channel that cannot be used still gets its alerts queued.
    package private(set) var queues: [AlertQueue] = []
    /// Why some channel cannot be used. The others work all the same.
    package private(set) var errors: [InputError] = []
    private var heartbeats: [(name: String, heartbeat: Heartbeat)] = []
    private var configPath: String?

    /// It has no channel.
    package init() {}

    /// `dashboard` is its URL, for when the config gives none.
    package init(_ loaded: LoadedConfig, dashboard: String? = nil) {
        self.init(loaded.config, path: loaded.configPath, options: loaded.options, dashboard: dashboard)
    }

    init(_ config: Config, path: String?, options: Options, dashboard: String? = nil) {
        configPath = path
        let origin = AlertOrigin(
            machine: ThisProcess.machineName, config: path.flatMap(Files.resolved),
            dashboard: config.daemon.dashboardURL ?? dashboard)
        for entry in config.channels {
            for recipient in entry.recipients {
                var queue = AlertQueue(entry.filter, type: entry.form.type)
                queue.recipient = recipient
                queue.keepsIncidents = entry.form.keepsIncidents
                do throws(InputError) {
                    let settings = try entry.settings(
                        for: recipient, interval: config.daemon.interval, environment: options.environment)
                    let service = try entry.makeService(settings)
                    queue.destination = settings.destination(of: entry.form)
                    if let channel = service as? any Channel {
                        senders.append(ChannelSender(queue: queue, channel: channel, origin: origin))
                    }
                    if let heartbeat = service as? Heartbeat { heartbeats.append((entry.filter.channel, heartbeat)) }
                } catch {
                    if !errors.contains(error) { errors.append(error) }
                }
                if entry.service is any Channel.Type { queues.append(queue) }
            }
        }
    }

    /// Commits a round of a timer or a hook, and sends all that waits. Returns its evaluation, with what went wrong.
    /// `beats` also fetches the heartbeats, and `timeout` limits the wait for another process that is sending.
    package func tell(_ round: Round, store: FallbackStore, beats: Bool, timeout: Double? = nil)
        async throws(InputError) -> (
            evaluation: Evaluation, problems: Problems?
        )
    {
        let outcome = try round.commit(to: store, queues: queues)
        // A later run would not know that an end was told, and would keep quiet when the problem came back.
        let sendsEnds = store.isDurable
        let failures = await sideBySide(senders) { own in
            var sender = own
            sender.timeout = timeout ?? sender.timeout
            guard store.read({ own.hasWork(in: $0, refreshes: true) }) else { return [String]() }
            return sender.drain(store, refreshes: true, sendsEnds: sendsEnds).map(sender.describe).distinct
        }
        let causes =
            outcome.stranded.map(Notifier.describe(stranded:)) + failures.joined() + (beats ? await beat() : [])
        let unsent = errors + causes.map { InputError(file: configPath ?? "alerts", $0) }
        let trouble = outcome.trouble ?? store.failure.map { Gap(.unreadable(.stateFile, $0)) }
        let evaluation = outcome.evaluation.amended(
            since: outcome.changes.since, open: outcome.unseen,
            gaps: [trouble].compactMap(\.self) + unsent.map { Gap(.alertNotSent($0)) })
        return (evaluation, outcome.problems)
    }

    package static func describe(stranded channel: String) -> String {
        "the channel \(channel) has left the config with alerts unsent; they are kept for a week, in case it returns"
    }

    package func beat() async -> [String] {
        await pings().compactMap { name, cause in cause.map { "the heartbeat \(name) failed: \($0)" } }
    }

    /// Sends every channel a made-up problem and its end. The cause is nil for each that took both.
    func test() async -> [(channel: String, cause: String?)] {
        let finding = Finding(.testAlert, "This is a test of pinwatch's alerts. Nothing is wrong.", fix: "Nothing.")
        let results = await sideBySide(senders) { sender in
            let start = sender.send(Alert(.other, finding, at: Date()))
            pause(seconds: sender.channel.pause)
            let failure = start ?? sender.send(Alert(.ended(.recovered), finding, at: Date()))
            return (
                queue: sender.queue,
                cause: failure.map { [sender.queue.recipient, $0.cause].compactMap(\.self).joined(separator: ": ") }
            )
        }
        let byChannel = results.grouped(by: \.queue.filter.channel).map { same in
            let causes = same.compactMap(\.cause)
            return (same[0].queue.filter.channel, causes.isEmpty ? nil : causes.joined(separator: "; "))
        }
        return byChannel + (await pings())
    }

    private func pings() async -> [(String, String?)] {
        await sideBySide(heartbeats) { name, heartbeat in
            do throws(Undelivered) { try heartbeat.ping() } catch { return (name, error.cause) }
            return (name, nil)
        }
    }
}
