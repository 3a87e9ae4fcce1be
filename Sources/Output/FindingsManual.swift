import Checks
import Model

extension FindingCode {
    /// docs/findings.md.
    package static var manual: String {
        let introduction = """
            # Findings

            Each finding has one of these codes, and its own text says what to do. They are listed under their usual severity. That
            drops to `info` for a retired release, for advice about an old release, and under a [waiver](config.md#waivers).

            """
        let tables = Severity.allCases.reversed().map { severity in
            let rows = allCases.filter { $0.descriptor.severity == severity }.map {
                "| `\($0.rawValue)` | \($0.descriptor.meaning) |\n"
            }
            let title = severity.rawValue.prefix(1).uppercased() + severity.rawValue.dropFirst()
            return "\n## \(title)\n\n| code | what happened |\n|---|---|\n" + rows.joined()
        }
        return introduction + tables.joined()
    }
}
