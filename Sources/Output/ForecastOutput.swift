import Checks
import Model
import Planning
import Support
import Verdicts
import Wording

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
    package var toll: String {
        let parts = [("Locks out", lockedOut), ("May lock out", atRisk)].filter { !$1.isEmpty }
        return parts.map { "\($0) \(ReleaseInfo.title(of: $1))." }.joined(separator: " ")
    }
}

extension Coverage: JSONValue {
    package var json: JSON {
        release.json.adding([
            "host": endpoint.host.name, "port": endpoint.port,
            "survives": JSON(Dictionary(uniqueKeysWithValues: outcomes.map { ($0.rawValue, $1.rawValue) })),
        ])
    }
}

extension [Event] {
    /// The first lockout date, or why there is none to give.
    package func headline(evaluation: Evaluation) -> (text: String, isGood: Bool) {
        let today = evaluation.findings.filter { $0.code == .lockout }
        if let group = FindingGroup.groups(of: today).first { return ("Locked out already: \(group.headline)", false) }
        if let first = first(where: { !$0.lockedOut.isEmpty }) {
            let sooner = self.first { !$0.atRisk.isEmpty && $0.time.day.start < first.time.day.start }
            return (
                "First lockout: \(first.time.day), \(first.endpoint.label), \(ReleaseInfo.title(of: first.lockedOut))."
                    + (sooner.map { " One is possible by \($0.time.day), at \($0.endpoint.label)." } ?? ""),
                false
            )
        }
        if let first = first(where: { !$0.atRisk.isEmpty }) {
            return (
                "First possible lockout: \(first.time.day), \(first.endpoint.label), \(ReleaseInfo.title(of: first.atRisk)).",
                false
            )
        }
        let isWhole =
            !evaluation.isUndecided && evaluation.worst < .critical && evaluation.errors.isEmpty
            && !evaluation.catalog.releases.isEmpty
        return isWhole
            ? ("No lockout is foreseen in the next three years.", true)
            : ("The forecast is incomplete: not everything could be judged.", false)
    }

    /// Past a few endpoints, and unless `isVerbose`, it gives only what needs doing.
    package func text(
        coverage: [Coverage], evaluation: Evaluation, failOn threshold: Severity, isVerbose: Bool, _ style: Style
    ) -> String {
        let (headline, isGood) = headline(evaluation: evaluation)
        let isShort = !isVerbose && evaluation.endpoints.count > ForecastDigest.mostEndpointsInFull
        let body =
            isShort
            ? ForecastDigest(events: self, evaluation: evaluation, style: style).lines
            : evaluation.findings.paragraphs(style, at: evaluation.time) + timelines(coverage: coverage, style)
        let caveat = style("Renewal dates are the latest to expect: a CA may ask for one sooner.", .dim)
        let summary = evaluation.summary(style, failOn: threshold)
        return ([style(headline, isGood ? .green : .red), ""] + body + [caveat, summary]).asLines
    }

    private func timelines(coverage: [Coverage], _ style: Style) -> [String] {
        var lines: [String] = []
        let covered = Dictionary(grouping: coverage, by: \.endpoint)
        for events in grouped(by: \.endpoint) {
            let rows = events.flatMap { event -> [[Style.Cell]] in
                let toll: [Style.Cell] = [
                    ("", .plain), ("", .plain), (event.toll, event.lockedOut.isEmpty ? .yellow : .red),
                ]
                return [[("\(event.time.day)", .plain), (event.kind.rawValue, .dim), (event.message, .plain)]]
                    + (event.toll.isEmpty ? [] : [toll])
            }
            lines += [style(events[0].endpoint.label, .bold)] + style.table(rows, indent: "    ") + [""]
            guard let endpointCoverage = covered[events[0].endpoint] else { continue }
            let words: [Outcome: String] = [.connects: "yes", .refused: "no", .unknown: "unknown"]
            let header: [Style.Cell] =
                [("survives", .dim)] + Coverage.Change.allCases.map { ($0.title, .dim) }
            let cells = endpointCoverage.map { row -> [Style.Cell] in
                [(row.release.title, .plain)]
                    + Coverage.Change.allCases.map { row.outcomes[$0] ?? .unknown }.map { (words[$0] ?? "", $0.ink) }
            }
            lines += style.table([header] + cells, indent: "    ") + [""]
        }
        return lines
    }
}
