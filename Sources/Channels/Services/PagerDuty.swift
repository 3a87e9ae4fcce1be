import Alerting
import Model
import Support
import Transfer

/// PagerDuty's Events API v2. One cause is one incident, resolved when its last finding has ended.
struct PagerDuty: Channel {
    static let form: ServiceForm = ServiceForm(type: "pagerduty", secrets: ["routing_key", "url"])

    private let settings: ChannelSettings
    private let url: String

    init(_ settings: ChannelSettings) throws(Failure) {
        self.settings = settings
        url = try settings.url(default: "https://events.pagerduty.com/v2/enqueue")
    }

    func send(_ message: Message) throws(Undelivered) {
        for group in FindingGroup.groups(of: message.alert.findings)
        where !message.alert.stillOpen.contains(group.first.causeKey) {
            var event = JSON([
                "routing_key": settings["routing_key"], "dedup_key": "pinwatch-" + group.first.causeKey,
                "event_action": "resolve",
            ])
            if message.alert.kind == .firing {
                let payload = JSON([
                    "summary": group.headline.pieces(ofBytes: 1024)[0], "source": group.first.hostLabel ?? "pinwatch",
                    "severity": group.first.severity.rawValue, "class": group.first.code.rawValue,
                    "timestamp": group.first.since ?? message.alert.time,
                    "custom_details": JSON(["details": message.text(limit: 100_000)]),
                ])
                let links = group.findings.compactMap(\.runbook).distinct.filter { $0.hasPrefix("https://") }.map {
                    JSON(["href": $0, "text": "Runbook"])
                }
                event = event.adding([
                    "event_action": "trigger", "payload": payload, "links": links, "client": "pinwatch",
                ])
            }
            try HTTPRequest(url, json: event.compact, caFile: settings.caFile).deliver(final: [400])
        }
    }
}
