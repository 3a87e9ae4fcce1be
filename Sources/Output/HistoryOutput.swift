import PinCore

extension HistoryEntry: JSONValue {
    package var json: JSON {
        JSON([
            "time": time, "kind": kind.rawValue, "code": code, "severity": severity.rawValue, "host": host,
            "port": port,
            "id": id, "old": change?.old, "new": change?.new, "open": isOpen, "message": message,
        ])
    }
}

extension [HistoryEntry] {
    package func text(_ style: Style) -> String {
        guard !isEmpty else { return "Nothing has been recorded for that.\n" }
        let rows = map { entry -> [(text: String, ink: Style.Ink)] in
            let what = entry.kind == .change ? entry.code : "\(entry.kind.rawValue) \(entry.code)"
            let id = entry.id.map { " [\(entry.isOpen ? "open " : "")\($0)]" } ?? ""
            return [
                (entry.time.iso, .dim), (entry.host ?? "", .bold), (what + id, entry.isOpen ? .yellow : .plain),
                (entry.message, .plain),
            ]
        }
        return style.table(rows).asLines
    }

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
