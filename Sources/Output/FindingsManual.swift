import Checks
import Model

extension FindingCode {
    /// docs/findings.md.
    package static var manual: String {
        let introduction = """
            # Findings

            Every finding has one of these codes. They are listed under their usual severity, but the actual severity depends on the
            effect on users. It drops to `info` for a retired release, for advice about an old release that nobody can change, and
            under a [waiver](config.md#waivers). [Concepts](concepts.md) defines the terms.

            """
        let tables = Severity.allCases.reversed().map { severity in
            let rows = allCases.filter { $0.descriptor.severity == severity }.map {
                "| `\($0.rawValue)` | \($0.descriptor.meaning) | \($0.descriptor.fix) |\n"
            }
            let title = severity.rawValue.prefix(1).uppercased() + severity.rawValue.dropFirst()
            return "\n## \(title)\n\n| code | what happened | what to do |\n|---|---|---|\n" + rows.joined()
        }
        return introduction + tables.joined()
    }
}
