import Alerting
import Checks
import Model

extension Alert.Entry {
    var isLockout: Bool { state == .outage && finding.code == .lockout }
}

/// What a person who reads a webhook's messages, and a program that closes findings by their ids, would believe.
struct WebhookReceiver {
    /// The host of each finding that has been told as an outage, and not as ended.
    private(set) var outages: [String: String] = [:]
    private(set) var open: Set<String> = []
    private(set) var lastWord: [String: Alert.Kind] = [:]
    /// The step at which each host's outage was last told.
    private(set) var told: [String: Int] = [:]

    mutating func take(_ alert: Alert, at step: Int) {
        for entry in alert.entries {
            let id = entry.finding.id
            if alert.kind == .firing { open.insert(id) } else { open.remove(id) }
            guard let host = entry.finding.host else { continue }
            lastWord[host] = alert.kind
            outages[id] = alert.kind == .firing && entry.isLockout ? host : nil
            if outages[id] != nil { told[host] = step }
        }
    }
}

/// A trigger with the key of an open incident pages nobody.
struct PagerReceiver {
    struct Incident {
        let opened: Int
        var hostsOut: Set<String> = []
        var states: Set<AlertState> = []
    }

    private(set) var open: [String: Incident] = [:]
    /// The step at which the newest incident that names each host's outage was opened.
    private(set) var paged: [String: Int] = [:]

    mutating func take(_ alert: Alert, at step: Int) {
        for entry in alert.entries {
            for key in entry.incidents {
                guard alert.kind == .firing else {
                    open[key] = nil
                    continue
                }
                open[key, default: Incident(opened: step)].states.insert(entry.state)
                guard entry.isLockout, let host = entry.finding.host else { continue }
                open[key]?.hostsOut.insert(host)
                paged[host] = max(paged[host] ?? 0, open[key]!.opened)
            }
        }
    }
}
