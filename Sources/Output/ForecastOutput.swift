import FoundationEssentials
import PinCore

extension Event: JSONValue {
    package var json: JSON {
        JSON([
            "date": time.day, "kind": kind.rawValue, "host": endpoint.host.name, "port": endpoint.port,
            "message": message,
            "lockedOut": lockedOut, "atRisk": atRisk, "maxDays": cut?.maxDays, "firstRenewal": cut?.firstRenewal,
            "renewalsPerYearBefore": cut?.renewalsPerYearBefore, "renewalsPerYearAfter": cut?.renewalsPerYearAfter,
        ])
    }

    /// Who it hits, as sentences.
    var toll: String {
        let parts = [("Locks out", lockedOut), ("May lock out", atRisk)].filter { !$1.isEmpty }
        return parts.map { "\($0) \(Audience.title(of: $1))." }.joined(separator: " ")
    }
}

extension Coverage: JSONValue {
    package var json: JSON {
        audience.json.adding([
            "host": endpoint.host.name, "port": endpoint.port,
            "survives": JSON(Dictionary(uniqueKeysWithValues: outcomes.map { ($0.rawValue, $1.rawValue) })),
        ])
    }
}

extension [Event] {
    /// The first lockout date, or why there is none to give.
    package func headline(report: Report) -> (text: String, isGood: Bool) {
        let today = report.findings.filter { $0.code == .lockout }
        if let group = FindingGroup.groups(of: today).first { return ("Locked out already: \(group.headline)", false) }
        if let first = first(where: { !$0.lockedOut.isEmpty }) {
            return (
                "First lockout: \(first.time.day), \(first.endpoint.label), \(Audience.title(of: first.lockedOut)).",
                false
            )
        }
        if let first = first(where: { !$0.atRisk.isEmpty }) {
            return (
                "First possible lockout: \(first.time.day), \(first.endpoint.label), \(Audience.title(of: first.atRisk)).",
                false
            )
        }
        let isWhole =
            !report.isUndecided && report.worst < .critical && report.errors.isEmpty && !report.fleet.releases.isEmpty
        return isWhole
            ? ("No lockout is foreseen in the next three years.", true)
            : ("The forecast is incomplete: not everything could be judged.", false)
    }

    package func text(coverage: [Coverage], report: Report, _ style: Style) -> String {
        let (headline, isGood) = headline(report: report)
        var lines = [style(headline, isGood ? .green : .red), ""] + report.findings.paragraphs(style)
        let covered = Dictionary(grouping: coverage, by: \.endpoint)
        for events in grouped(by: \.endpoint) {
            let rows = events.flatMap { event -> [[(text: String, ink: Style.Ink)]] in
                let toll: [(text: String, ink: Style.Ink)] = [
                    ("", .plain), ("", .plain), (event.toll, event.lockedOut.isEmpty ? .yellow : .red),
                ]
                return [[("\(event.time.day)", .plain), (event.kind.rawValue, .dim), (event.message, .plain)]]
                    + (event.toll.isEmpty ? [] : [toll])
            }
            lines += [style(events[0].endpoint.label, .bold)] + style.table(rows, indent: "    ") + [""]
            guard let own = covered[events[0].endpoint] else { continue }
            let words: [Outcome: String] = [.connects: "yes", .refused: "no", .unknown: "unknown"]
            let header: [(text: String, ink: Style.Ink)] =
                [("survives", .dim)] + Coverage.Change.allCases.map { ($0.title, .dim) }
            let cells = own.map { row -> [(text: String, ink: Style.Ink)] in
                [(row.audience.title, .plain)]
                    + Coverage.Change.allCases.map { row.outcomes[$0] ?? .unknown }.map { (words[$0] ?? "", $0.ink) }
            }
            lines += style.table([header] + cells, indent: "    ") + [""]
        }
        return
            (lines + [
                style("Renewal dates are the latest to expect: a CA may ask for one sooner.", .dim),
                report.summary(style),
            ]).asLines
    }

    /// RFC 5545, one all-day entry for each event.
    package func calendar(at time: Date) -> String {
        func compact(_ text: String) -> String { text.filter { $0 != "-" && $0 != ":" } }
        func escaped(_ text: String) -> String {
            text.printable.map { "\\;,".contains($0) ? "\\\($0)" : String($0) }.joined()
        }
        let entries = grouped { "\($0.time.day)-\($0.kind.rawValue)-\($0.endpoint)" }.flatMap { same in
            let event = same[0]
            let warning = same.contains { !$0.lockedOut.isEmpty } ? "LOCKOUT: " : ""
            return [
                "BEGIN:VEVENT", "UID:\(event.time.day)-\(event.kind.rawValue)-\(event.endpoint)@pinwatch",
                "DTSTAMP:\(compact(time.iso))",
                "DTSTART;VALUE=DATE:\(compact("\(event.time.day)"))",
                "SUMMARY:\(escaped("\(warning)\(event.endpoint.label) \(event.kind.rawValue)"))",
                "DESCRIPTION:\(escaped(same.map { "\($0.message) \($0.toll)".trimmed }.joined(separator: " ")))",
                "END:VEVENT",
            ]
        }
        return (["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//pinwatch//forecast//EN"] + entries + ["END:VCALENDAR"])
            .map { $0.pieces(ofBytes: 74).joined(separator: "\r\n ") + "\r\n" }.joined()
    }
}
