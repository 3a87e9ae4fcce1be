import Alerting
import Checks
import Config
import FoundationEssentials
import Model
import Support
import Transfer
import Wording

/// Alertmanager's API v2. It does its own grouping, so each finding is one alert.
struct Alertmanager: Channel {
    static let form: ServiceForm = ServiceForm(type: "alertmanager", secrets: ["url", "token"])

    private static let mostAlerts: Int = 400

    let needsResending: Bool = true
    private let settings: ChannelSettings
    private let url: String

    init(_ settings: ChannelSettings) throws(Failure) {
        let base = try settings.url()
        self.settings = settings
        url = base.hasSuffix("/api/v2/alerts") ? base : base + (base.hasSuffix("/") ? "" : "/") + "api/v2/alerts"
    }

    func parts(of whole: Message) -> [Message] {
        let entries = whole.alert.entries
        let size = max(1, whole.room(Alertmanager.mostAlerts) / (entries.map(\.finding.releaseCount).max() ?? 1))
        return stride(from: 0, to: entries.count, by: size).map { whole.keeping(entries.dropFirst($0).prefix(size)) }
    }

    /// An alert lapses at `endsAt`, so an open one gets four intervals, and is sent again well within them.
    func send(_ message: Message) throws(Undelivered) {
        let end = message.alert.kind == .firing ? Date() + 4 * max(60, settings.interval) : Date()
        let alerts = message.alert.entries.flatMap(\.perRelease).map { entry in
            let finding = entry.finding
            var alone = message.keeping([entry])
            alone.alert.isReminder = false
            let labels = [
                "alertname": "Pinwatch"
                    + finding.code.rawValue.split(separator: "-").map { $0.prefix(1).uppercased() + $0.dropFirst() }
                    .joined(),
                "code": finding.code.rawValue, "severity": finding.severity.rawValue, "id": finding.id,
                "host": finding.host,
                "port": finding.port.map(String.init), "app": finding.release?.app,
                "release": finding.release?.version, "owner": finding.owner, "machine": finding.machine,
            ]
            let annotations = [
                "summary": alone.title, "state": entry.state.rawValue, "ending": message.alert.ending?.rawValue,
                "description": finding.message, "fix": finding.fix,
                "runbook_url": finding.runbook,
            ]
            return JSON([
                "labels": JSON(labels.compactMapValues(\.self)),
                "annotations": JSON(annotations.compactMapValues(\.self)),
                "startsAt": min(finding.since ?? message.alert.time, end), "endsAt": end,
            ]).adding(alone.link.map { ["generatorURL": $0] } ?? [:])
        }
        try HTTPRequest(url, json: alerts.json.compact, headers: settings.authorisation, caFile: settings.caFile)
            .deliver(final: [400, 422])
    }
}
