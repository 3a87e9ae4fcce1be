import Model
import Verdicts

/// How text is dressed for a terminal. Every piece of text passes through here, so none can steer one.
package struct Style: Sendable {
    package enum Ink: Int, Sendable { case plain = 0, bold = 1, dim = 2, red = 31, green = 32, yellow = 33, cyan = 36 }

    package typealias Cell = (text: String, ink: Ink)

    private let hasColour: Bool

    package static let plain: Style = Style(isTerminal: false, environment: [:])

    package init(isTerminal: Bool, environment: [String: String]) {
        hasColour = isTerminal && environment["NO_COLOR", default: ""].isEmpty && environment["TERM"] != "dumb"
    }

    /// `text` made harmless, padded to `width` and coloured.
    package func callAsFunction(_ text: String, _ ink: Ink = .plain, width: Int = 0) -> String {
        let safe = text.printable
        let padding = width == 0 ? "" : String(repeating: " ", count: max(0, width - safe.count))
        return (hasColour && ink != .plain ? "\u{1B}[\(ink.rawValue)m\(safe)\u{1B}[0m" : safe) + padding
    }

    /// Rows of cells in aligned columns.
    package func table(_ rows: [[Cell]], indent: String = "") -> [String] {
        var widths: [Int: Int] = [:]
        for row in rows {
            for (column, cell) in row.enumerated() {
                widths[column] = max(widths[column] ?? 0, cell.text.printable.count)
            }
        }
        return rows.map { row in
            let last = row.lastIndex { !$0.text.isEmpty } ?? 0
            let cells = row.prefix(last + 1).enumerated().map {
                self($1.text, $1.ink, width: $0 == last ? 0 : widths[$0] ?? 0)
            }
            return indent + cells.joined(separator: "  ")
        }
    }
}

extension String {
    /// The text with control and direction characters written out, so that it stays on its line and reads true.
    package var printable: String {
        if utf8.allSatisfy({ (32..<127).contains($0) }) { return self }
        return unicodeScalars.map { scalar in
            switch scalar.value {
            case 0..<32, 127..<160, 0x61C, 0x200E, 0x200F, 0x2028...0x202E, 0x2066...0x2069, 0xFFFE, 0xFFFF:
                "\\u{\(String(scalar.value, radix: 16))}"
            default: String(scalar)
            }
        }
        .joined()
    }
}

extension Sequence<String> {
    /// The lines as one text, each ended.
    package var asLines: String { map { $0 + "\n" }.joined() }
}

extension Severity {
    var ink: Style.Ink { self == .critical ? .red : self == .warning ? .yellow : .cyan }
}

extension Outcome {
    var ink: Style.Ink { self == .connects ? .green : self == .refused ? .red : .yellow }
}
