import Alerting
import Model
import Support

extension Alert {
    package var groups: [FindingGroup] { FindingGroup.groups(of: findings) }

    private var label: String {
        kind == .resolved ? "RESOLVED" : (isReminder ? "STILL " : "") + findings[0].severity.rawValue.uppercased()
    }

    /// One line.
    package var title: String {
        let all = groups
        return "\(label): \(all[0].headline)\(all.count > 1 ? " (and \(all.count - 1) more)" : "")".printable
    }

    /// Every cause with its facts. Of a problem that has ended, only what it was.
    package var text: String {
        guard kind == .firing else {
            return groups.map { "RESOLVED \($0.headline) [\($0.first.code.rawValue)]".printable }.asLines
        }
        return findings.paragraphs(.plain).dropLast().asLines
    }

    /// A webhook's body.
    package var json: JSON {
        JSON([
            "type": kind.rawValue, "timestamp": time,
            "data": JSON(["findings": findings, "summary": title, "reminder": isReminder]),
        ])
    }
}
