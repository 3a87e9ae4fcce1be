import Checks
import FoundationEssentials
import Model
import Output
import Planning
import Support
import Verdicts
import Wording

/// What the dashboard's script draws. It is private to the page, and no contract.
extension Overview {
    private static let mostListed: Int = 300
    private static let mostDetails: Int = 100

    /// An expiry that nothing is known to forestall comes before a later lockout, if it is this near.
    private static let nearDanger: Double = 14 * .day

    /// Is anyone locked out?
    var headline: (text: String, tone: String) {
        switch standing {
        case .lockedOut(let outages):
            let all = FindingGroup(findings: outages)
            let users = outages.contains { $0.release == nil } ? "users" : counted(all.releases.count, "release")
            return ("Yes: \(users), at \(counted(all.hosts.count, "endpoint")).", "critical")
        case .critical: return (FindingGroup.groups(of: evaluation.findings)[0].headline, "critical")
        case .unknown: return ("Not known: some outcomes could not be judged.", "unknown")
        case .nothingJudged: return ("Nothing is being judged.", "unknown")
        case .onlyAcceptedLosses: return ("Only users whose loss was accepted are locked out.", "ok")
        case .allConnect: return ("Nobody is locked out.", "ok")
        }
    }

    /// A live page asks for the details of a large fleet's hosts as they are opened.
    package func dashboardData(isLive: Bool) -> JSON {
        let events = events
        let lockouts = outages.filter { $0.code == .lockout }
        let soon = evaluation.time + Overview.nearDanger
        let who: String? = lockouts.isEmpty ? nil : FindingGroup(findings: lockouts).headline
        let headline = headline
        let next =
            events.first { !$0.lockedOut.isEmpty || $0.isOpenExpiry(before: soon) }
            ?? events.first { !$0.atRisk.isEmpty }
        let hosts = hosts
        let apps = evaluation.catalog.releases.grouped(by: \.info.app)
        var rows = HostRows(overview: self, apps: apps, nextDanger: next?.time.day)
        let groups = FindingGroup.groups(of: evaluation.findings)
        let details = HostDetails(overview: self)
        let isLarge = hosts.count > Overview.mostDetails
        return JSON([
            "at": evaluation.time, "interval": interval, "headline": headline.text, "tone": headline.tone,
            "who": who,
            "next": next.map { $0.row(hosts: [$0.endpoint.label]) }, "roots": evaluation.catalog.roots.label,
            "errors": evaluation.errors.map(\.description), "canAct": acknowledgeable != nil,
            "releases": evaluation.catalog.releases.count,
            "apps": apps.map { JSON(["name": $0[0].info.app, "releases": $0.count]) },
            "hosts": hosts.map { JSON.written(rows.row(of: $0).compact) }, "shared": rows.shared,
            "details": isLive && isLarge
                ? nil : hosts.map { details.json(of: $0, isBrief: isLarge && $0.state == nil) },
            "events": events.marks, "findings": groups.prefix(Overview.mostListed).map(json),
            "counts": JSON([
                "critical": groups.count { $0.first.severity == .critical },
                "warning": groups.count { $0.first.severity == .warning }, "all": groups.count,
            ]),
            "reports": reports?.prefix(50).map {
                [$0.count.json, $0.group.kind.rawValue.json, $0.group.host.name.json, $0.group.label.json]
            },
            "machines": evaluation.machines == nil ? nil : evaluation.machineStatuses,
            "history": history.map { Array($0.reversed()) },
        ])
    }

    /// Nil if no host has that name.
    package func detail(ofHost label: String) -> JSON? {
        hosts.first { $0.status.judged.name.label == label }.map {
            HostDetails(overview: self).json(of: $0, isBrief: false)
        }
    }

    func json(_ group: FindingGroup) -> JSON {
        let open = group.findings.filter {
            $0.severity > .info && ($0.change != nil && $0.machine == nil || acknowledgeable?.contains($0.id) == true)
        }
        let fix = group.first.waiver == nil && group.first.severity > .info ? group.fixes[0] : nil
        // Advice with no command in it is copied as a comment, so that it is safe in a shell too.
        let commands =
            fix?.matches(of: compiledOnce(/`((?:pinwatch|kubectl) [^`]+)`/)).map { String($0.1) }.filter {
                !$0.hasPrefix("pinwatch ack ")
            } ?? []
        return JSON([
            "severity": group.first.severity.rawValue, "code": group.first.code.rawValue,
            "state": group.first.state.rawValue,
            "headline": group.headline, "facts": group.facts.map { [$0.label, $0.text] },
            "ids": open.prefix(Overview.mostListed).map(\.id),
            "fix": (group.command ?? commands.first ?? fix.map { "# " + $0 })?.printable,
        ])
    }
}

extension Event {
    fileprivate func isOpenExpiry(before end: Date) -> Bool { kind == .expiry && !atRisk.isEmpty && time < end }

    fileprivate func row(hosts: [String]) -> JSON {
        JSON([
            "date": time.day, "kind": kind.rawValue, "hosts": listed(hosts, limit: 3), "count": hosts.count,
            "message": message,
            "toll": toll, "certain": !lockedOut.isEmpty,
        ])
    }
}

private struct Mark: Hashable {
    let day: Day
    let kind: Event.Kind
    let lockedOut: [ReleaseInfo]
    let atRisk: [ReleaseInfo]
}

extension [Event] {
    /// For the timeline: the events of one day and kind as one, but each danger by itself. An expiry that a renewal will
    /// forestall is left out.
    fileprivate var marks: [JSON] {
        filter { $0.kind != .expiry || !$0.lockedOut.isEmpty || !$0.atRisk.isEmpty }
            .grouped { Mark(day: $0.time.day, kind: $0.kind, lockedOut: $0.lockedOut, atRisk: $0.atRisk) }.map { same in
                same[0].row(hosts: same.map(\.endpoint).distinct.map(\.label)).adding([
                    "varies": same.contains { $0.message != same[0].message }
                ])
            }
    }
}
