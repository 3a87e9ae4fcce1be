import Alerting
import Checks
import FoundationEssentials
import Model
import Support
import Wording

/// Where an alert comes from, for the command that it gives.
package struct AlertOrigin: Sendable {
    let machine: String
    /// An absolute path.
    let config: String?

    /// The dashboard's URL.
    let dashboard: String?

    package init(machine: String, config: String?, dashboard: String? = nil) {
        self.dashboard = dashboard
        self.machine = machine
        self.config = config
    }
}

extension Alert {
    /// A message tells this many causes in full.
    private static let mostStories: Int = 50

    /// One line. `now` is the time at which it is sent.
    package func title(at now: Date) -> String { headline(of: Story.all(in: findings), at: now).headline.line }

    /// The title, who is hit, one command, and then every cause. Of a problem that has ended, only what it was.
    package func text(from origin: AlertOrigin, at now: Date) -> String {
        let stories = Story.all(in: findings)
        let (headline, lead) = headline(of: stories, at: now)
        let link = labelled("see", [origin.link(to: findings)].compactMap(\.self))
        let run = [(label: "run", text: origin.command(for: lead))] + link
        var lines = [headline.line]
        var others = stories.prefix(Alert.mostStories)
        if ending != nil {
            let was = stories.map { "\($0.lead.headline) [\($0.lead.first.code.rawValue)]" }
            lines += (remarks(at: now) + labelled("was", was, limit: Alert.mostStories) + link).lines(.plain)
            return lines.asLines
        } else if lead.findings.count == stories[0].lead.findings.count {
            lines += stories[0].facts(under: headline.rest(), run: run + remarks(at: now)).lines(.plain)
            others = others.dropFirst()
        } else {
            let who = labelled("who", [ReleaseInfo.title(of: lead.releases)].filter { !$0.isEmpty })
            lines += (who + run + remarks(at: now)).lines(.plain)
        }
        lines += others.flatMap { [""] + $0.lines(.plain, now: now, hostsOut: hostsOut) }
        if stories.count > Alert.mostStories { lines += ["", "... and \(stories.count - Alert.mostStories) more."] }
        return lines.asLines
    }

    /// A webhook's body.
    package func json(at now: Date, link: String? = nil) -> JSON {
        var data = JSON([
            "findings": findings, "summary": part?.summary ?? title(at: now), "reminder": isReminder,
            "state": state.rawValue,
            "flapping": entries.contains(where: \.isFlapping), "part": part?.number ?? 1, "parts": part?.count ?? 1,
            "omitted": part?.omitted ?? 0, "delayedSince": delayedSince,
        ])
        if let link { data = data.adding(["url": link]) }
        if let ending { data = data.adding(["ending": ending.rawValue]) }
        return JSON(["type": kind.rawValue, "timestamp": time, "data": data])
    }

    /// Hosts that are out together share the headline, whatever the causes.
    private func headline(of stories: [Story], at now: Date) -> (headline: Headline, lead: FindingGroup) {
        let joined = stories[0].state == .outage ? stories.prefix { $0.state == .outage } : stories.prefix(1)
        let lead = joined.count == 1 ? stories[0].lead : FindingGroup(findings: joined.flatMap(\.lead.findings))
        let state = stories[0].state
        var headline =
            ending.map {
                Headline(lead, state: state, ending: $0, isFixedByPins: entries.contains(where: \.isFixedByPins))
            }
            ?? Headline(lead, state: state, now: now, hostsOut: hostsOut)
        let out = Set(hostsOut)
        let notes = [
            (ending == nil && entries.contains(where: \.isFlapping), "it flaps"),
            (ending != nil && lead.hosts.contains(where: out.contains), "outage goes on"),
            (topic == .pastOutage, "sent late"),
            (isReminder, "reminder"),
            (stories.count > joined.count, "\(stories.count - joined.count) more"),
        ]
        headline.notes = notes.filter(\.0).map(\.1)
        return (headline, lead)
    }

    private func remarks(at now: Date) -> [Fact] {
        let notes = [
            ending != nil && !hostsOut.isEmpty ? "Users are still locked out of \(listed(hostsOut))." : nil,
            ending == .waived || ending == .unwatched
                ? "This is no recovery: nothing has shown that it is mended." : nil,
            ending == nil && entries.contains(where: \.isFlapping)
                ? "It comes and goes. It stays open until it has been gone for a while." : nil,
            entries.contains(where: \.isFixedByPins)
                ? "Apps that were installed with the earlier pins are still refused, if there are any." : nil,
            topic == .pastOutage
                ? "This could not be delivered while it lasted. The next message tells how it ended." : nil,
            delayedSince.map {
                "This channel took no alert from \(Headline.time($0, now: now)) on. It now gets how things stand, and no replay."
            },
        ]
        return labelled("note", notes.compactMap(\.self), limit: notes.count)
    }
}

extension AlertOrigin {
    /// The view of the host that comes first. Nil if there is no dashboard.
    package func link(to findings: [Finding]) -> String? {
        let host = findings.min { $0.state < $1.state }?.endpoint?.label
        return dashboard.map { $0 + (host.map { "?open=" + $0.percentEncodedPath } ?? "") }
    }

    /// It is safe to paste. The machine is in a comment, so that the whole line can be.
    fileprivate func command(for group: FindingGroup) -> String {
        if group.first.code != .machineSilent, !group.machines.isEmpty {
            return (group.command ?? "pinwatch check") + "  # on " + listed(group.machines)
        }
        if let command = group.command {
            return command + "  # on " + machine
        }
        let endpoints = group.findings.compactMap(\.endpoint).distinct
        let host = endpoints.count == 1 ? [endpoints[0].label] : []
        let words = ["pinwatch", "check"] + host + (config.map { ["--config", $0] } ?? [])
        return words.map(\.shellWord).joined(separator: " ") + "  # on " + machine
    }
}
