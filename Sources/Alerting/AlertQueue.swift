import FoundationEssentials
import Model
import Support

/// One channel's part of the outbox. An e-mail channel has one for each recipient.
package struct AlertQueue: Sendable {
    package let filter: AlertFilter
    package let type: String
    package var recipient: String?
    /// A hash of where it sends to. Nil if its secret is not at hand.
    package var destination: String?
    /// The service keeps incidents, and each new one pages.
    package var keepsIncidents: Bool = false

    package init(_ filter: AlertFilter, type: String) {
        self.filter = filter
        self.type = type
    }

    package var name: String { recipient.map { "\(filter.channel) (\($0))" } ?? filter.channel }
}

/// What is remembered of a queue.
package struct ChannelRecord: Codable, Equatable, Sendable {
    /// An alert of which some parts have arrived.
    struct Unfinished: Codable, Equatable, Sendable {
        let topic: Alert.Topic
        /// What was queued after this clock is no part of it.
        let clock: Int
        let summary: String
        let partsSent: Int
    }

    /// Nil for a channel from a state file of version 1.
    var type: String?
    var destination: String?
    var failingSince: Date?
    var unfinished: Unfinished?
    /// When the config was first seen without it.
    var removed: Date?
}
