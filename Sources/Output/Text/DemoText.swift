import Checks
import Model
import Planning
import Support
import Verdicts

extension Evaluation {
    /// The outcomes as a table of hosts by apps, and the first lockout explained.
    package func labText(
        rows: [(title: String, host: String)], columns: [(name: String, title: String)], _ style: Style
    ) -> String {
        var table: [[Style.Cell]] = [[("scenario", .bold)] + columns.map { ($0.title, .bold) }]
        for row in rows {
            let verdicts = observations.filter { $0.observation.endpoint.host.name == row.host }.flatMap(\.verdicts)
            let outcomes = columns.map { column in
                verdicts.first { $0.release.app == column.name }?.outcome ?? .unknown
            }
            table.append([(row.title, .plain)] + outcomes.map { ($0.rawValue, $0.ink) })
        }
        var lines = ["Nine TLS servers on loopback, each judged as four apps would judge it.", ""] + style.table(table)
        let lockouts = findings.filter { $0.code == .lockout }
        if let host = lockouts.first?.host, let row = rows.first(where: { $0.host == host }) {
            lines += [
                "", "One row explained: \(row.title). The certificate is valid, so an ordinary monitor stays green.",
                "",
            ]
            lines += lockouts.filter { $0.host == host }.paragraphs(style, at: time).dropLast()
        }
        return lines.asLines
    }

    /// One app's outcome on each of its devices, and the lockout explained.
    package func deviceLabText(_ style: Style) -> String {
        let header: [Style.Cell] = [("device", .bold), ("users", .bold), ("outcome", .bold)]
        let rows = observations.flatMap(\.verdicts).map { verdict -> [Style.Cell] in
            [
                (verdict.cohort.device?.title ?? "", .plain),
                (verdict.release.share.map { plainNumber($0) + "%" } ?? "", .plain),
                (verdict.outcome.rawValue, verdict.outcome.ink),
            ]
        }
        let intro =
            "A tenth server has a P-384 key under the pinned CA. One chain splits the users of one app by their system."
        return
            ([intro, ""] + style.table([header] + rows) + [""]
            + findings.filter { $0.code == .lockout }.paragraphs(style, at: time).dropLast()).asLines
    }

    /// What may come next at a CDN, and the roots that accept it all.
    package func cdnLabText(recommending pins: PinRecommendation, _ style: Style) -> String {
        let intro =
            "A last host is behind a CDN, with a chain made up from the table of public CAs. All users connect today."
        let roots = pins.entries.map { "    " + ($0.rootName ?? "") }
        return
            ([intro, ""] + findings.filter { $0.code == .nextChain }.paragraphs(style, at: time) + [
                "These \(roots.count) roots accept every chain that may come:"
            ] + roots).asLines
    }
}
