import Checks
import FoundationEssentials
import Model
import Support
import Wording

package typealias Fact = (label: String, text: String)

extension FindingGroup {
    /// The labelled lines that go under the group's own headline.
    package var facts: [Fact] { facts(under: headline, who: isLockout ? "" : ReleaseInfo.title(of: releases)) }

    /// Nil unless one command is for them all.
    package var command: String? {
        let all = withOwnRemedy.compactMap(\.command).distinct
        return all.count == 1 ? all[0] : nil
    }

    /// Less what `headline` has said.
    fileprivate func facts(under headline: String, who: String, run: [Fact] = [], also: [Fact] = []) -> [Fact] {
        func list(_ label: String, _ items: [String]) -> [Fact] { items.isEmpty ? [] : [(label, listed(items))] }
        let command = command
        let waivers = findings.compactMap(\.waiver).map { $0.reason + ($0.until.map { " (until \($0))" } ?? "") }
        let parts: [[Fact]] = [
            command == nil ? [] : run.isEmpty ? labelled("run", [command ?? ""]) : run,
            list("who", who.isEmpty || headline.contains(who) ? [] : [who]),
            command == nil ? run : [],
            labelled("why", details.withoutRepeats),
            labelled(
                "fix",
                first.waiver == nil
                    ? fixes.withoutRepeats.map { $0.replacing("Run `\(command ?? "")`. It ", with: "That command ") }
                    : []),
            also,
            list(hosts.count == 1 ? "host" : "hosts", hosts.allSatisfy(headline.contains) ? [] : hosts),
            list("on", machines),
            list("at", addresses),
            list("in", places.map(\.description)),
            list("since", findings.compactMap(\.since).min().map { [$0.iso] } ?? []),
            labelled("waived", waivers.distinct),
            list("owner", findings.compactMap(\.owner).distinct),
            labelled("runbook", findings.compactMap(\.runbook).distinct),
        ]
        return Array(parts.joined())
    }
}

/// The first few texts, under one label.
func labelled(_ label: String, _ texts: [String], limit: Int = 3) -> [Fact] {
    let more = texts.count > limit ? ["and \(texts.count - limit) more like these"] : []
    return (texts.prefix(limit) + more).enumerated().map { ($0 == 0 ? label : "", $1) }
}

extension [Fact] {
    func lines(_ style: Style) -> [String] { map { "    \(style($0.label, .dim, width: 8))\(style($0.text))" } }
}

extension Story {
    private static let mostCompanions: Int = 8

    /// `run` is the command to paste. If the headline is only a title, the whole sentence comes first.
    func facts(under headline: (text: String, isWhole: Bool), run: [Fact] = [], isBrief: Bool = false) -> [Fact] {
        let isPlain = !lead.isLockout && !(state == .outage && lead.first.isRefusal)
        let what = isPlain && (!headline.isWhole || state == .held) ? [lead.headline] : []
        let sides = companions.map { side in
            let isNamed = isBrief && state == .outage && !side.first.isPart(of: lead.first)
            let text = isNamed ? side.first.code.title : side.headlineAndDetail
            return "\(text) [\(side.first.code.rawValue)]"
        }.distinct
        return labelled("what", what)
            + lead.facts(
                under: ([headline.text] + what).joined(), who: ReleaseInfo.title(of: lead.releases), run: run,
                also: labelled("also", sides, limit: Story.mostCompanions))
    }

    func lines(_ style: Style, now: Date?, hostsOut: [String] = [], isBrief: Bool = false) -> [String] {
        var headline = Headline(lead, state: state, now: now, hostsOut: hostsOut)
        if state == .notice, lead.first.severity > .info { headline.label = lead.first.severity.rawValue.uppercased() }
        if state > .held, lead.first.severity == .critical { headline.notes = [Severity.critical.rawValue] }
        let tag = "[\(lead.first.code.rawValue)]"
        let rest = headline.rest(room: Headline.mostCharacters - tag.count - 1)
        let title = [style(headline.label, lead.first.severity.ink), style(rest.text, .bold), style(tag, .dim)]
        return [title.joined(separator: " ")] + facts(under: rest, isBrief: isBrief).lines(style)
    }
}

extension [Finding] {
    /// One paragraph for each cause, each followed by a blank line. With `isBrief`, an outage or a hold leaves the notices
    /// one line.
    package func paragraphs(_ style: Style, at now: Date, isBrief: Bool = false) -> [String] {
        let hostsOut = filter { $0.state == .outage }.compactMap(\.hostLabel).distinct
        let stories = Story.all(in: self, isBrief: isBrief)
        let isUrgent = isBrief && stories.first.map { $0.state <= .held } == true
        let notices = stories.filter { isUrgent && $0.lead.first.severity == .info }.map(\.lead.first.code.rawValue)
            .distinct
        return stories.filter { !isUrgent || $0.lead.first.severity > .info }.flatMap {
            $0.lines(style, now: now, hostsOut: hostsOut, isBrief: isBrief) + [""]
        }
            + (notices.isEmpty
                ? []
                : [style("Notices: \(listed(notices, limit: notices.count)). --verbose shows all in full.", .dim), ""])
    }
}

extension [String] {
    /// Less those with which another begins. A fleet's thousands are left as they are, since few are shown.
    fileprivate var withoutRepeats: [String] {
        count > 20 ? self : filter { text in !contains { $0 != text && $0.hasPrefix(text.dropLast()) } }
    }
}
