import Config
import Support

/// Something that can be listed under `alerts`.
package protocol Service: Sendable {
    static var form: ServiceForm { get }
    init(_ settings: ChannelSettings) throws(Failure)
}

/// Every service. A new one is a file and a line here.
private let services: [any Service.Type] = [
    Webhook.self,
    Slack.self,
    PagerDuty.self,
    Alertmanager.self,
    Ntfy.self,
    Email.self,
    CommandChannel.self,
    Heartbeat.self,
]

package let serviceForms: [ServiceForm] = services.map { $0.form }

extension ChannelEntry {
    /// Nil only if the config was read with other forms than `serviceForms`.
    package var service: (any Service.Type)? { services.first { $0.form.type == form.type } }

    /// Fetches its secrets. `interval` is the time between two looks at an endpoint.
    package func settings(for recipient: String?, interval: Double, environment: [String: String]) throws(InputError)
        -> ChannelSettings
    {
        ChannelSettings(
            values: try values(for: recipient, environment: environment), interval: interval, environment: environment)
    }

    package func makeService(_ settings: ChannelSettings) throws(InputError) -> any Service {
        guard let service else { throw InputError(place, "there is no channel of the type \(form.type)") }
        do { return try service.init(settings) } catch { throw InputError(place, error.description) }
    }
}
