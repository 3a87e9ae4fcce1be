import Checks
import FoundationEssentials
import Model
import Output
import Planning
import Support

extension Audit {
    /// One file with no script. Every value is escaped.
    package var page: String {
        PageTemplate(PackageResources.audit_html).filled([
            "style": PageTemplate(PackageResources.base_css, PackageResources.audit_css).text,
            "period": "From \(since.map(Audit.words) ?? "the start") to \(Audit.words(time)). Times are in UTC.",
            "errors": errors.map {
                "<p class=\"notice\">Not read, so a key may be missing: \($0.description.markupEscaped)</p>"
            }.joined(),
            "figures": figures.map { "<div class=\"panel\"><b>\($0)</b>\($1)</div>" }.joined(),
            "keys": Audit.table(
                ["Key", "Role", "Hosts", "Age", "Holder", "Last drill"], keys.map(row), empty: "No key is known."),
            "outages": Audit.table(
                ["Host", "From", "Minutes", "End", "Who"], outages.map(row(ofOutage:)), empty: "None was seen."),
            "losses": Audit.table(
                ["Host", "From", "To", "Minutes", "Who"], acceptedLosses.map(row(ofPeriod:)), empty: "None was seen."),
            "gaps": Audit.table(
                ["Host", "From", "To", "Minutes", "Why"], gaps.map(row(ofPeriod:)), empty: "There was no such time."),
            "decisions": Audit.table(
                ["When", "Kind", "Hosts", "What", "Who", "Why"], decisions.map(row), empty: "There were none."),
        ])
    }

    /// `3 keys, 2 outages of 47 minutes, ...`
    package var summary: String { figures.map { "\($0) \($1)" }.joined(separator: ", ") + "." }

    private var figures: [(count: Int, label: String)] {
        let inUse = keys.count { $0.role != .former }
        let unwatched = minutes(of: gaps.filter { $0.endpoint == nil })
        return [
            (inUse, inUse == 1 ? "key in use or in reserve" : "keys in use or in reserve"),
            (outages.count, outages.count == 1 ? "outage" : "outages"),
            (outageMinutes, "min of outage"),
            (unwatched, past.began == nil ? "min on record, with nothing watching" : "min with nothing watching"),
            (minutes(of: gaps.filter { $0.kind == .blind }), "min with no verdict"),
            (decisions.count, decisions.count == 1 ? "decision" : "decisions"),
        ]
    }

    private func row(_ key: Key) -> [String] {
        let drill = key.drill.map {
            "\($0.time.day), \($0.severity == .info ? "passed" : "FAILED")" + ($0.person.map { ", by " + $0 } ?? "")
        }
        return [
            [key.pin, key.type].compactMap(\.self).joined(separator: " "),
            key.role.rawValue + (key.isCompromised ? ", COMPROMISED" : ""),
            key.endpoints.map(\.label).joined(separator: ", "),
            ageInDays(of: key).map { counted($0, "day") + " or more" } ?? "not known",
            key.holders.isEmpty ? "not named" : key.holders.joined(separator: ", "),
            drill ?? (key.role == .backup || key.role == .next ? "never" : ""),
        ]
    }

    private func row(ofPeriod period: Period) -> [String] {
        [
            period.endpoint?.label ?? "all", Audit.words(period.start), period.end.map(Audit.words) ?? "still so",
            "\(minutes(of: period))", period.summary,
        ]
    }

    private func row(ofOutage period: Period) -> [String] {
        let end = period.end.map { "\(Audit.words($0)), \(period.ending ?? "")" } ?? "not seen to end"
        return [
            period.endpoint?.label ?? "", Audit.words(period.start),
            "\(minutes(of: period))" + (isUncertain(period) ? ", not watched throughout" : ""), end,
            period.summary,
        ]
    }

    private func row(_ decision: Decision) -> [String] {
        [
            decision.time.map(Audit.words) ?? "not recorded", decision.kind.rawValue,
            decision.hosts.joined(separator: ", "), decision.what,
            decision.person ?? "not recorded", decision.reason ?? (decision.kind == .action ? "" : "none was given"),
        ]
    }

    /// `2027-01-05 09:00`.
    private static func words(_ time: Date) -> String {
        String(time.iso.prefix("0000-00-00T00:00".count)).replacing("T", with: " ")
    }

    private static func table(_ heads: [String], _ rows: [[String]], empty: String) -> String {
        guard !rows.isEmpty else { return "<p>\(empty)</p>" }
        let body = rows.map { row in
            "<tr>" + zip(heads, row).map { "<td data-label=\"\($0)\">\($1.markupEscaped)</td>" }.joined() + "</tr>\n"
        }
        return
            "<table class=\"stack\"><thead><tr>\(heads.map { "<th scope=\"col\">\($0)</th>" }.joined())</tr></thead>\n<tbody>\(body.joined())</tbody></table>"
    }
}
