import Alerts
import Config
import FoundationEssentials
import OSSupport
import PinCore

/// The config's alert channels, with their secrets fetched.
package struct Notifier: Sendable {
    package private(set) var senders: [ChannelSender] = []
    private var heartbeats: [(name: String, heartbeat: Heartbeat)] = []

    /// With no config, it has no channel.
    package init(_ config: Config?, environment: [String: String]) throws(InputError) {
        guard let config else { return }
        for entry in config.channels {
            var values = entry.values
            for (name, secret) in entry.secrets { values[name] = [try secret.value(environment: environment)] }
            let settings = ChannelSettings(values: values, interval: config.daemon.interval, environment: environment)
            do throws(Failure) {
                if let type = channelTypes[entry.kind.rawValue] {
                    senders.append(ChannelSender(route: entry.route, channel: try type.init(settings)))
                } else {
                    heartbeats.append((entry.route.channel, try Heartbeat(settings)))
                }
            } catch {
                throw InputError(entry.place, error.description)
            }
        }
    }

    package var routes: [AlertFilter] { senders.map(\.route) }

    /// Empties the outbox once, all channels side by side. Returns what went wrong.
    package func deliver(_ store: FailoverStore) async -> [String] {
        await sideBySide(senders) { sender in
            let problems = sender.drain(store)
            return (problems.isEmpty ? [sender.refresh(store)].compactMap(\.self) : problems).map(sender.describe)
        }
        .flatMap(\.self)
    }

    package func beat() async -> [String] {
        await pings().compactMap { name, cause in cause.map { "the heartbeat \(name) failed: \($0)" } }
    }

    /// Sends every channel a made-up problem and its end. The cause is nil for each that took both.
    package func test() async -> [(channel: String, cause: String?)] {
        let finding = Finding(.testAlert, "This is a test of pinwatch's alerts. Nothing is wrong.", fix: "Nothing.")
        let results = await sideBySide(senders) { sender in
            if let problem = sender.send(Alert(.firing, [finding], at: Date())) {
                return (sender.route.channel, Optional(problem.cause))
            }
            pause(seconds: sender.channel.pause)
            return (sender.route.channel, sender.send(Alert(.resolved, [finding], at: Date()))?.cause)
        }
        return results + (await pings())
    }

    private func pings() async -> [(String, String?)] {
        await sideBySide(heartbeats) { name, heartbeat in
            do throws(Undelivered) { try heartbeat.ping() } catch { return (name, error.cause) }
            return (name, nil)
        }
    }
}
