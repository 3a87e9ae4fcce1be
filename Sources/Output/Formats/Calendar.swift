import FoundationEssentials
import Model
import Planning
import Support

extension [Event] {
    /// RFC 5545, one all-day entry for each event.
    package func calendar(at time: Date) -> String {
        func compact(_ text: String) -> String { text.filter { $0 != "-" && $0 != ":" } }
        func escaped(_ text: String) -> String {
            text.printable.map { "\\;,".contains($0) ? "\\\($0)" : String($0) }.joined()
        }
        let entries = grouped { "\($0.time.day)-\($0.kind.rawValue)-\($0.endpoint)" }.flatMap { same in
            let event = same[0]
            let warning = same.contains { !$0.lockedOut.isEmpty } ? "LOCKOUT: " : ""
            return [
                "BEGIN:VEVENT", "UID:\(event.time.day)-\(event.kind.rawValue)-\(event.endpoint)@pinwatch",
                "DTSTAMP:\(compact(time.iso))",
                "DTSTART;VALUE=DATE:\(compact("\(event.time.day)"))",
                "SUMMARY:\(escaped("\(warning)\(event.endpoint.label) \(event.kind.rawValue)"))",
                "DESCRIPTION:\(escaped(same.map { "\($0.message) \($0.toll)".trimmed }.joined(separator: " ")))",
                "END:VEVENT",
            ]
        }
        return (["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//pinwatch//forecast//EN"] + entries + ["END:VCALENDAR"])
            .map { $0.pieces(ofBytes: 74).joined(separator: "\r\n ") + "\r\n" }.joined()
    }
}
