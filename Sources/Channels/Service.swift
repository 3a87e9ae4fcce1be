import Support

/// Something that can be listed under `alerts`.
package protocol Service: Sendable {
    static var form: ServiceForm { get }
    init(_ settings: ChannelSettings) throws(Failure)
}

/// Every service. A new one is a file and a line here.
package let services: [any Service.Type] = [
    Webhook.self,
    Slack.self,
    PagerDuty.self,
    Alertmanager.self,
    Ntfy.self,
    Email.self,
    CommandChannel.self,
    Heartbeat.self,
]

/// How the config writes a service.
package struct ServiceForm: Sendable {
    package let type: String
    /// The keys whose values are never printed. The first is required.
    package var secrets: [String] = []
    package var required: [String] = []
    package var optional: [String] = []
    /// The key that holds a command: a list of words, or one string for the shell.
    package var command: String?
    /// The key that lists recipients. Each has a queue of its own, so that one's refusal concerns no other.
    package var recipients: String?
    /// The service keeps incidents, and each new one pages.
    package var keepsIncidents: Bool = false
}
