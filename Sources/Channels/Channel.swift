import FoundationEssentials
import Support
import Transfer

/// Why a message did not arrive. It never holds a URL or a secret.
package struct Undelivered: Error, Sendable {
    package let cause: String
    /// Sending it again cannot help.
    package let isFinal: Bool
    package let retryAfter: Double?

    package init(cause: String, isFinal: Bool = false, retryAfter: Double? = nil) {
        self.cause = cause
        self.isFinal = isFinal
        self.retryAfter = retryAfter
    }
}

package protocol Channel: Service {
    /// Blocks until the service has taken the message.
    func send(_ message: Message) throws(Undelivered)
    /// Seconds that the service wants between messages.
    var pause: Double { get }
    /// The service forgets a problem unless it is told again and again.
    var needsResending: Bool { get }
}

extension Channel {
    package var pause: Double { 0 }
    package var needsResending: Bool { false }
}

extension HTTPRequest {
    /// Anything but a 2xx reply is a failure, and one of `final` is not worth another try.
    func deliver(final: Set<Int>) throws(Undelivered) {
        let reply: Reply
        do { reply = try send() } catch { throw Undelivered(cause: error.description) }
        guard !reply.isSuccess else { return }
        throw Undelivered(
            cause: "the service answered \(reply.status)", isFinal: final.contains(reply.status),
            retryAfter: reply.retryAfter)
    }
}
