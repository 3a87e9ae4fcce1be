import Checks
import FoundationEssentials
import Model
import Planning
import Support

extension MachineReport.Renewal: JSONValue {
    package var json: JSON {
        JSON([
            "host": endpoint.host.name, "port": endpoint.port, "client": client, "name": name, "nextKey": nextKey,
            "guard": guarding.rawValue, "pin": pin, "due": due, "notAfter": notAfter,
        ])
    }
}

extension MachineStatus: JSONValue {
    private var lastSeen: Date? { report.wasSeen ? report.lastSeen : nil }

    package var json: JSON {
        JSON([
            "name": report.name, "hostname": report.hostname, "state": state, "silent": isSilent, "lastHeard": lastSeen,
            "renewals": report.renewals, "holds": holds,
        ])
    }

    fileprivate func lines(_ style: Style, at time: Date) -> [String] {
        let ink =
            isSilent ? Style.Ink.yellow : findings.map(\.severity).max().flatMap { $0 > .info ? $0.ink : nil } ?? .green
        let age =
            lastSeen.map {
                $0 > time + 60 ? "its clock is ahead" : "heard \(time.timeIntervalSince($0).spanInWords) ago"
            }
            ?? "never heard"
        let rows = report.renewals.map { renewal -> [Style.Cell] in
            [
                (renewal.endpoint.label, .plain), ("\(renewal.client) \(renewal.name)", .dim),
                (renewal.due.map { "due by about \($0.day)" } ?? "no date", .plain),
                ("next key: \(renewal.nextKey)", .plain),
                (renewal.guarding.rawValue, renewal.guarding == .guarded ? .green : .yellow),
            ]
        }
        let held = holds.map { hold in
            "    "
                + style(
                    "held: \(hold.hostLabel ?? "a renewal")" + (hold.deadline.map { ", fix by \($0.day)" } ?? ""), .red)
        }
        return [[style(report.title, .bold), style(state, ink), style(age, .dim)].joined(separator: "  ")]
            + (rows.isEmpty ? ["    " + style("no lineage is known", .dim)] : style.table(rows, indent: "    ")) + held
            + [""]
    }
}

extension Evaluation {
    /// The findings, then each machine.
    package func machineText(_ style: Style, failOn threshold: Severity) -> String {
        text(around: machineStatuses.flatMap { $0.lines(style, at: time) }, style, failOn: threshold)
    }
}
