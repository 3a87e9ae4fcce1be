import FoundationEssentials
import Lab
import Model
import Support

/// A made-up record of the shop's last hundred days.
struct ShopPast {
    private static let days: Double = 100
    private static let minute: Double = 60

    private let now: Date = Date()
    private var all: [HistoryEntry] = []

    /// Oldest first.
    var entries: [HistoryEntry] { all.sorted { $0.time < $1.time } }

    init(_ shop: Shop) {
        let start = now - ShopPast.days * .day
        add(.began, of: nil, at: start)
        add(.resumed, of: nil, at: now - 47 * .day, (now - 47 * .day - 95 * ShopPast.minute).iso)
        for site in shop.sites {
            add(.watched, of: site, at: site.label == "gifts" ? now - 30 * .day : start)
            for time in [site.issued - 60 * .day, site.issued]
            where time > start && (site.label != "gifts" || time > now - 30 * .day) {
                add(.change, "renewed", of: site, at: time, "The certificate for \(site.host) was renewed.")
            }
            if site.hasLeafPins, site.label != "upload" {
                let summary = "The private key \(site.backupPin) works, and would be accepted for \(site.host)."
                add(.action, "drill", of: site, at: now - 24 * .day, summary, by: "the security team")
                all[all.count - 1].key = "\(site.backupPin)"
            }
            addStory(of: site)
        }
    }

    private mutating func addStory(of site: Shop.Site) {
        switch site.label {
        case "wallet":
            let start = now - 71 * .day
            add(.outage, of: site, at: start, "All releases are locked out of \(site.host).")
            add(
                .action, "rollback", of: site, at: start + 36 * ShopPast.minute,
                "The last good pair is back in service.", by: "the on-call engineer")
            add(.recovered, of: site, at: start + 38 * ShopPast.minute)
            add(.action, "guard", of: site, at: start + .day, "\(site.host) is guarded.", by: "the platform team")
        case "orders":
            add(
                .hook, "held-back", of: site, at: now - 33 * .day, "A certificate with a new key.",
                by: "certbot on \(site.machine)", because: "All releases would be locked out.")
        case "login":
            add(
                .ack, "key-changed", of: site, at: site.issued + .hour, "the planned rotation", by: "the identity team",
                because: "the planned rotation")
        case "pay":
            add(
                .force, "forced", of: site, at: site.issued, "A certificate with the key \(site.pin).",
                by: "the payments team", because: "we thought that 5.2 had no users")
        case "chat":
            add(
                .silence, "until \((now - 12 * .day + 4 * .hour).iso)", of: site, at: now - 12 * .day,
                "moving the load balancer", by: "the platform team")
            add(.blind, of: site, at: now - 12 * .day + .hour, "\(site.host) did not complete a TLS handshake.")
            add(.seen, of: site, at: now - 12 * .day + 2 * .hour)
        default:
            break
        }
    }

    private mutating func add(
        _ turn: EndpointCondition.Turn, of site: Shop.Site?, at time: Date, _ message: String = ""
    ) {
        add(.period, turn.rawValue, of: site, at: time, message)
    }

    private mutating func add(
        _ kind: HistoryEntry.Kind, _ code: String, of site: Shop.Site?, at time: Date, _ message: String,
        by person: String? = nil, because reason: String? = nil
    ) {
        var entry = HistoryEntry(
            time: time, kind: kind, code: code, host: site?.host, port: site.map { _ in HostPort.httpsPort },
            message: message)
        entry.person = person
        entry.reason = reason
        all.append(entry)
    }
}
