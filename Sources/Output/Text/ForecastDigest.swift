import Checks
import Model
import Planning
import Support
import Wording

/// The forecast of many endpoints, cut down to what needs doing.
struct ForecastDigest {
    static let mostEndpointsInFull: Int = 3
    private static let mostRows: Int = 15

    let events: [Event]
    let evaluation: Evaluation
    let style: Style

    var lines: [String] {
        let note =
            "--verbose shows each of the \(evaluation.endpoints.count) endpoints' timeline, and what each release survives."
        return firstLockouts + findings + [style(note, .dim)]
    }

    /// Each endpoint's first lockout, else its first possible one. Those that are alike share a row.
    private var firstLockouts: [String] {
        let firsts = events.filter { !$0.toll.isEmpty }.grouped(by: \.endpoint).map { own in
            own.first { !$0.lockedOut.isEmpty } ?? own[0]
        }
        let alike = firsts.sorted { ($0.lockedOut.isEmpty ? 1 : 0, $0.time) < ($1.lockedOut.isEmpty ? 1 : 0, $1.time) }
            .grouped { "\($0.time.day) \($0.kind) \($0.toll)" }
        guard !alike.isEmpty else { return [] }
        let rows = alike.prefix(ForecastDigest.mostRows).map { same -> [Style.Cell] in
            [
                ("\(same[0].time.day)", .plain), (listed(same.map(\.endpoint.label), limit: 2), .bold),
                (same[0].kind.rawValue, .dim),
                (same[0].toll, same[0].lockedOut.isEmpty ? .yellow : .red),
            ]
        }
        let later = alike.dropFirst(ForecastDigest.mostRows).joined().count
        return style.table(rows) + (later == 0 ? [] : ["... and \(counted(later, "more endpoint"))."]) + [""]
    }

    /// The first finding of each kind in full, and where else that kind is found.
    private var findings: [String] {
        let stories = Story.all(in: evaluation.findings.filter { $0.severity > .info })
        return stories.grouped { [$0.lead.first.code.rawValue, $0.state.rawValue] }.flatMap { same in
            let hosts = same.dropFirst().flatMap(\.lead.hosts).distinct
            let others = hosts.isEmpty ? counted(same.count - 1, "more finding") : listed(hosts)
            return same[0].lines(style, now: evaluation.time)
                + labelled("same", same.count > 1 ? [others] : []).lines(style) + [""]
        }
    }
}
