import Alerting
import Checks
import Config
import Model
import Support
import Transfer
import Wording

/// PagerDuty's Events API v2. Each incident is one event, and is resolved when its last problem has ended.
struct PagerDuty: Channel {
    static let form: ServiceForm = ServiceForm(
        type: "pagerduty", secrets: ["routing_key", "url"], keepsIncidents: true)

    /// With these, an event stays well under its limit of 512 KB.
    private static let mostHosts: Int = 1000
    private static let mostLinks: Int = 10
    private static let mostTextBytes: Int = 100_000

    private let settings: ChannelSettings
    private let url: String

    init(_ settings: ChannelSettings) throws(Failure) {
        self.settings = settings
        url = try settings.url(default: "https://events.pagerduty.com/v2/enqueue")
    }

    func parts(of whole: Message) -> [Message] { whole.alert.entries.grouped(by: \.incidents).map(whole.keeping) }

    func send(_ message: Message) throws(Undelivered) {
        for incident in message.alert.entries[0].incidents {
            var event = JSON([
                "routing_key": settings["routing_key"], "dedup_key": "pinwatch-" + incident, "event_action": "resolve",
            ])
            if message.alert.kind == .firing { event = event.adding(trigger(for: message)) }
            try HTTPRequest(url, json: event.compact, caFile: settings.caFile).deliver(final: [400])
        }
    }

    private func trigger(for message: Message) -> [String: (any JSONValue)?] {
        let group = FindingGroup(findings: message.alert.findings)
        let payload = JSON([
            "summary": message.title, "source": group.first.hostLabel ?? "pinwatch",
            "severity": message.alert.severity.rawValue, "class": group.first.code.rawValue,
            "timestamp": group.first.since ?? message.alert.time,
            "custom_details": JSON([
                "details": message.text(limit: PagerDuty.mostTextBytes),
                "state": message.alert.entries[0].state.rawValue,
                "hosts": listed(group.hosts, limit: message.room(PagerDuty.mostHosts)),
            ]),
        ])
        let runbooks = group.findings.compactMap(\.runbook).distinct.filter { $0.hasPrefix("https://") }
        let links =
            runbooks.prefix(PagerDuty.mostLinks).map { JSON(["href": $0, "text": "Runbook"]) }
            + [message.link].compactMap(\.self).map { JSON(["href": $0, "text": "Dashboard"]) }
        return ["event_action": "trigger", "payload": payload, "links": links, "client": "pinwatch"]
    }
}
