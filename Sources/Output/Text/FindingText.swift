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
        let all = findings.compactMap(\.command).distinct
        return all.count == 1 ? all[0] : nil
    }

    /// Less what `headline` has said.
    fileprivate func facts(under headline: String, who: String, run: [Fact] = [], also: [Fact] = []) -> [Fact] {
        func list(_ label: String, _ items: [String]) -> [Fact] { items.isEmpty ? [] : [(label, listed(items))] }
        let waivers = findings.compactMap(\.waiver).map { $0.reason + ($0.until.map { " (until \($0))" } ?? "") }
        let parts: [[Fact]] = [
            command == nil ? [] : run.isEmpty ? labelled("run", [command ?? ""]) : run,
            list("who", who.isEmpty || headline.contains(who) ? [] : [who]),
            command == nil ? run : [],
            labelled("why", details),
            labelled("fix", first.waiver == nil ? fixes : []),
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

    /// `run` is the command to paste. If the headline had to be cut, its whole sentence comes first.
    func facts(under headline: (text: String, isWhole: Bool), run: [Fact] = []) -> [Fact] {
        let isPlain = !lead.isLockout && !(state == .outage && lead.first.isRefusal)
        let what = isPlain && (!headline.isWhole || state == .held) ? [lead.headline] : []
        let sides = companions.map {
            "\(([$0.headline] + $0.details.prefix(1)).joined(separator: " ")) [\($0.first.code.rawValue)]"
        }
        return labelled("what", what)
            + lead.facts(
                under: ([headline.text] + what).joined(), who: ReleaseInfo.title(of: lead.releases), run: run,
                also: labelled("also", sides, limit: Story.mostCompanions))
    }

    func lines(_ style: Style, now: Date?, hostsOut: [String] = []) -> [String] {
        var headline = Headline(lead, state: state, now: now, hostsOut: hostsOut)
        if state > .held, lead.first.severity == .critical { headline.notes = [Severity.critical.rawValue] }
        let tag = "[\(lead.first.code.rawValue)]"
        let rest = headline.rest(room: Headline.mostCharacters - tag.count - 1)
        let title = [style(headline.label, lead.first.severity.ink), style(rest.text, .bold), style(tag, .dim)]
        return [title.joined(separator: " ")] + facts(under: rest).lines(style)
    }
}

extension [Finding] {
    /// One paragraph for each cause, each followed by a blank line.
    package func paragraphs(_ style: Style, at now: Date) -> [String] {
        let hostsOut = filter { $0.state == .outage }.compactMap(\.hostLabel).distinct
        return Story.all(in: self).flatMap { $0.lines(style, now: now, hostsOut: hostsOut) + [""] }
    }
}
