import Model
import Rules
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
}
