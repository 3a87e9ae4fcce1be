import Alerts
import Config
import FoundationEssentials
import OSSupport
import PinCore

/// The config's alert channels, with their secrets fetched.
package struct Notifier: Sendable {
    package private(set) var couriers: [Courier] = []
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
                    couriers.append(Courier(route: entry.route, channel: try type.init(settings)))
                } else {
                    heartbeats.append((entry.route.channel, try Heartbeat(settings)))
                }
            } catch {
                throw InputError(entry.place, error.description)
            }
        }
    }

    package var routes: [Route] { couriers.map(\.route) }

    /// Empties the outbox once, all channels side by side. Returns what went wrong.
    package func deliver(_ ledger: Ledger) async -> [String] {
        await sideBySide(couriers) { courier in
            let problems = courier.drain(ledger)
            return (problems.isEmpty ? [courier.refresh(ledger)].compactMap(\.self) : problems).map(courier.describe)
        }
        .flatMap(\.self)
    }

    package func beat() async -> [String] {
        await pings().compactMap { name, cause in cause.map { "the heartbeat \(name) failed: \($0)" } }
    }

    /// Sends every channel a made-up problem and its end. The cause is nil for each that took both.
    package func test() async -> [(channel: String, cause: String?)] {
        let finding = Finding(.testAlert, "This is a test of pinwatch's alerts. Nothing is wrong.", fix: "Nothing.")
        let results = await sideBySide(couriers) { courier in
            if let problem = courier.send(Alert(.firing, [finding], at: Date())) {
                return (courier.route.channel, Optional(problem.cause))
            }
            pause(seconds: courier.channel.pause)
            return (courier.route.channel, courier.send(Alert(.resolved, [finding], at: Date()))?.cause)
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
