import Model
import Support

extension HistoryEntry: JSONValue {
    package var json: JSON {
        let json = JSON([
            "time": time, "kind": kind.rawValue, "code": code, "severity": severity.rawValue, "host": host,
            "port": port,
            "id": id, "old": change?.old, "new": change?.new, "open": isOpen, "message": message,
        ])
        return person.map { json.adding(["by": $0]) } ?? json
    }
}

extension [HistoryEntry] {
    package func text(_ style: Style) -> String {
        guard !isEmpty else { return "Nothing has been recorded for that.\n" }
        let rows = map { entry -> [Style.Cell] in
            let what = entry.kind == .change ? entry.code : "\(entry.kind.rawValue) \(entry.code)"
            let id = entry.id.map { " [\(entry.isOpen ? "open " : "")\($0)]" } ?? ""
            return [
                (entry.time.iso, .dim),
                ((entry.port == HostPort.httpsPort ? nil : entry.endpoint?.label) ?? entry.host ?? "", .bold),
                (what + id, entry.isOpen ? .yellow : .plain),
                (
                    entry.message
                        + ([.ack, .silence].contains(entry.kind) ? entry.person.map { " (\($0))" } ?? "" : ""), .plain
                ),
            ]
        }
        return style.table(rows).asLines
    }
}
