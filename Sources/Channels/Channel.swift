import FoundationEssentials
import Support
import Transfer

/// Why a message did not arrive. It never holds a URL or a secret.
package struct Undelivered: Error, Sendable {
    package let cause: String
    /// Sending it again cannot help.
    package let isFinal: Bool
    /// A smaller message may be taken.
    package let isTooLarge: Bool
    package let retryAfter: Double?

    package init(cause: String, isFinal: Bool = false, isTooLarge: Bool = false, retryAfter: Double? = nil) {
        self.cause = cause
        self.isFinal = isFinal
        self.isTooLarge = isTooLarge
        self.retryAfter = retryAfter
    }
}

package protocol Channel: Service {
    /// The messages that together tell `whole`, the most pressing first. Each is marked as told when it has arrived.
    func parts(of whole: Message) -> [Message]
    /// Blocks until the service has taken the message.
    func send(_ message: Message) throws(Undelivered)
    /// Seconds that the service wants between messages.
    var pause: Double { get }
    /// The service forgets a problem unless it is told again and again.
    var needsResending: Bool { get }
}

extension Channel {
    package func parts(of whole: Message) -> [Message] { [whole] }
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
            isTooLarge: reply.status == 413,
            retryAfter: reply.retryAfter)
    }
}
