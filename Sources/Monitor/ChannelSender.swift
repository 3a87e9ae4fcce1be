import Alerting
import Channels
import FoundationEssentials
import Model
import Output
import Support
import System

/// Sends the alerts that wait in one queue to its channel. Everything here blocks.
package struct ChannelSender: Sendable {
    /// A message that is refused for its size is halved until it is this many times smaller.
    private static let mostShrinking: Int = 16

    package let queue: AlertQueue
    let channel: any Channel
    let origin: AlertOrigin
    /// Seconds to wait for another process that is sending. Past that, a message may arrive twice.
    var timeout: Double = 35

    private var outbox: Outbox { Outbox(queue) }

    /// Sends what waits, the most pressing first, until nothing does or the service fails. An alert leaves the outbox
    /// only after it was taken, or refused for good. With `refreshes`, a service whose alerts expire is then sent all
    /// that is open again.
    package func drain(_ store: FallbackStore, refreshes: Bool, sendsEnds: Bool = true) -> [Undelivered] {
        let mustRefresh = refreshes && channel.needsResending
        let lock = store.path.map { FileLock(path: "\($0).\(fingerprint(of: [queue.name])).lock") }
        defer { withExtendedLifetime(lock) {} }
        let deadline = steadySeconds() + timeout
        while lock?.take() == false, steadySeconds() < deadline {
            guard store.read(outbox.hasWaiting) else { return [] }
            pause(seconds: 0.1)
        }
        var failures: [Undelivered] = []
        do { try sendWaiting(in: store, sendsEnds: sendsEnds, failures: &failures) } catch {
            return failures + [Undelivered(cause: error.description)]
        }
        guard mustRefresh, failures.allSatisfy(\.isFinal), let open = store.read(outbox.everythingOpen) else {
            return failures
        }
        return failures + [send(open)].compactMap(\.self)
    }

    package func hasWork(in problems: Problems, refreshes: Bool) -> Bool {
        outbox.hasWaiting(in: problems) || (refreshes && channel.needsResending)
    }

    /// Sends an alert that is in no outbox.
    func send(_ alert: Alert) -> Undelivered? {
        channel.parts(of: Message(alert, from: origin)).lazy.compactMap(send).first
    }

    package func describe(_ problem: Undelivered) -> String {
        "the channel \(queue.name) \(problem.isFinal ? "refused an alert for good" : "took no alert"): \(problem.cause)"
    }

    private func sendWaiting(in store: FallbackStore, sendsEnds: Bool, failures: inout [Undelivered]) throws(InputError)
    {
        var shrinking = 1
        var nextSend = 0.0
        while case let (alert?, version) = store.read({ problems in
            (outbox.next(in: problems) { sendsEnds || $0.ending == nil }, problems.queueVersion)
        }) {
            for part in channel.parts(of: Message(alert, from: origin, shrinking: shrinking)) {
                pause(seconds: max(0, nextSend - steadySeconds()))
                let failure = send(part)
                nextSend = steadySeconds() + channel.pause
                if failure?.isTooLarge == true, shrinking < ChannelSender.mostShrinking {
                    shrinking *= 2
                    break
                }
                failures += [failure].compactMap(\.self)
                let mayRetry = failure?.isFinal == false
                let latest = try store.update { _, problems in
                    if mayRetry {
                        outbox.markFailed(in: &problems, at: Date())
                    } else {
                        outbox.markDelivered(part.alert, wasRefused: failure != nil, in: &problems, at: Date())
                    }
                    return problems.queueVersion
                }
                if mayRetry { return }
                // A new alert was queued, which may be more pressing than the rest, or make it untrue.
                if latest != version { break }
            }
        }
    }

    private func send(_ message: Message) -> Undelivered? {
        do { try channel.send(message) } catch { return error }
        return nil
    }
}
