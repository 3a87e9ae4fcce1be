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
        var line = ""
        append((text, ink), width: width, to: &line)
        return line
    }

    /// Rows of cells in aligned columns.
    package func table(_ rows: [[Cell]], indent: String = "") -> [String] {
        var widths = [Int](repeating: 0, count: rows.lazy.map { $0.count }.max() ?? 0)
        for row in rows {
            for column in row.indices { widths[column] = max(widths[column], row[column].text.printableCount) }
        }
        let room = indent.utf8.count + widths.dropLast().reduce(0, +) + 2 * widths.count
        return rows.map { row in
            let last = row.lastIndex { !$0.text.isEmpty } ?? 0
            var line = indent
            line.reserveCapacity(room + (row.last?.text.utf8.count ?? 0))
            for column in row.indices.prefix(last + 1) {
                if column > 0 { line += "  " }
                append(row[column], width: column == last ? 0 : widths[column], to: &line)
            }
            return line
        }
    }

    private func append(_ cell: Cell, width: Int, to line: inout String) {
        let safe = cell.text.printable
        line += hasColour && cell.ink != .plain ? "\u{1B}[\(cell.ink.rawValue)m\(safe)\u{1B}[0m" : safe
        if width > 0, case let padding = width - cell.text.printableCount, padding > 0 {
            line += String(repeating: " ", count: padding)
        }
    }
}

extension String {
    /// The text with control and direction characters written out, so that it stays on its line and reads true.
    package var printable: String {
        if isPlainASCII { return self }
        return unicodeScalars.map { scalar in
            switch scalar.value {
            case 0..<32, 127..<160, 0x61C, 0x200E, 0x200F, 0x2028...0x202E, 0x2066...0x2069, 0xFFFE, 0xFFFF:
                "\\u{\(String(scalar.value, radix: 16))}"
            default: String(scalar)
            }
        }
        .joined()
    }

    fileprivate var printableCount: Int { isPlainASCII ? utf8.count : printable.count }

    private var isPlainASCII: Bool {
        var text = self
        return text.withUTF8 { $0.allSatisfy { $0 >= 32 && $0 < 127 } }
    }
}

extension Sequence<String> {
    /// The lines as one text, each ended.
    package var asLines: String {
        reduce(into: "") { text, line in
            text += line
            text += "\n"
        }
    }
}

extension Severity {
    var ink: Style.Ink { self == .critical ? .red : self == .warning ? .yellow : .cyan }
}

extension Outcome {
    var ink: Style.Ink { self == .connects ? .green : self == .refused ? .red : .yellow }
}
