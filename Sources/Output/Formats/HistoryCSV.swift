import Model
import Support

extension [HistoryEntry] {
    /// RFC 4180. A cell that a spreadsheet would run as a formula gets a leading apostrophe.
    package var csv: String {
        let rows = map { entry in
            [
                entry.time.iso, entry.kind.rawValue, entry.code, entry.severity.rawValue, entry.host,
                entry.port.map(String.init), entry.id,
                entry.change?.old, entry.change?.new, String(entry.isOpen), entry.message,
            ].map { value in
                let text = (value ?? "").printable
                let safe = text.trimmed.first.map("=+-@".contains) == true ? "'" + text : text
                return safe.contains { "\",;".contains($0) } ? "\"" + safe.replacing("\"", with: "\"\"") + "\"" : safe
            }
        }
        let header = ["time", "kind", "code", "severity", "host", "port", "id", "old", "new", "open", "message"]
        return ([header] + rows).map { $0.joined(separator: ",") + "\r\n" }.joined()
    }
}
