import Alerting
import Channels
import FoundationEssentials
import Model
import Output
import State
import Support
import System

/// One channel's way out of the outbox. Everything here blocks.
package struct ChannelSender: Sendable {
    package let filter: AlertFilter
    let channel: any Channel

    /// Sends what is waiting, oldest first, until the outbox is empty or the service fails.
    /// A message leaves the outbox only after it was taken, or refused for good.
    package func drain(_ store: FailoverStore) -> [Undelivered] {
        var problems: [Undelivered] = []
        do {
            guard try store.nextAlert(for: filter.channel) != nil else { return [] }
            let lock = store.path.map { FileLock(path: "\($0).\(fingerprint(of: [filter.channel])).lock") }
            defer { withExtendedLifetime(lock) {} }
            var isFirst = true
            while let alert = try store.nextAlert(for: filter.channel) {
                if !isFirst { pause(seconds: channel.pause) }
                isFirst = false
                if let problem = send(alert) {
                    problems.append(problem)
                    guard problem.isFinal else { break }
                }
                try store.remove(alert)
            }
        } catch {
            problems.append(Undelivered(cause: "\(error)"))
        }
        return problems
    }

    /// Tells a forgetful service again of every open problem.
    package func refresh(_ store: FailoverStore) -> Undelivered? {
        guard channel.needsResending,
            let open = try? store.read({ state throws(InputError) in
                try state.openFindings(toldTo: filter.channel, at: Date())
            }), !open.isEmpty
        else { return nil }
        return send(Alert(.firing, open, at: Date()))
    }

    func send(_ alert: Alert) -> Undelivered? {
        do { try channel.send(Message(alert, title: alert.title, text: alert.text, json: alert.json)) } catch {
            return error
        }
        return nil
    }

    package func describe(_ problem: Undelivered) -> String {
        "the channel \(filter.channel) \(problem.isFinal ? "refused an alert for good" : "took no alert"): \(problem.cause)"
    }
}
