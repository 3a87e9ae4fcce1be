import Model
import Support

extension FindingGroup {
    /// The labelled lines under the headline, for a terminal or a message.
    package var facts: [(label: String, text: String)] {
        var facts: [(label: String, text: String)] = []
        func add(_ label: String, _ texts: [String], limit: Int = 3) {
            let more = texts.count > limit ? ["and \(texts.count - limit) more like these"] : []
            facts += (texts.prefix(limit) + more).enumerated().map { ($0 == 0 ? label : "", $1) }
        }
        func addList(_ label: String, _ items: [String]) { if !items.isEmpty { facts.append((label, listed(items))) } }
        add("why", details)
        if case let who = ReleaseInfo.title(of: releases), !isLockout, !who.isEmpty, !headline.contains(who) {
            facts.append(("who", who))
        }
        if !hosts.allSatisfy(headline.contains) { addList(hosts.count == 1 ? "host" : "hosts", hosts) }
        addList("at", addresses)
        addList("in", places.map(\.description))
        addList("since", findings.compactMap(\.since).min().map { [$0.iso] } ?? [])
        add(
            "waived",
            findings.compactMap(\.waiver).map { $0.reason + ($0.until.map { " (until \($0))" } ?? "") }.distinct)
        addList("owner", findings.compactMap(\.owner).distinct)
        add("runbook", findings.compactMap(\.runbook).distinct)
        if first.waiver == nil { add("fix", fixes) }
        return facts
    }

    package func lines(_ style: Style) -> [String] {
        let title = [
            style(first.severity.rawValue.uppercased(), first.severity.ink), style(headline, .bold),
            style("[\(first.code.rawValue)]", .dim),
        ]
        return [title.joined(separator: " ")] + facts.map { "    \(style($0.label, .dim, width: 8))\(style($0.text))" }
    }
}

extension [Finding] {
    /// One paragraph for each cause, each followed by a blank line.
    package func paragraphs(_ style: Style) -> [String] {
        FindingGroup.groups(of: self).flatMap { $0.lines(style) + [""] }
    }
}
