import Alerting
import FoundationEssentials
import Model
import Support

extension StateFile {
    /// Replaces any silence of that host and port, so a time in the past ends one.
    package func silence(_ host: Host, port: Int?, until end: Date, reason: String, by person: String, at time: Date)
        throws(InputError)
    {
        try database.run("DELETE FROM silences WHERE (host = ? AND port IS ?) OR until < ?", host, port, time.iso)
        try database.run("INSERT INTO silences VALUES (?, ?, ?)", host, port, end.iso)
        var entry = HistoryEntry(
            time: time, kind: .silence, code: "until \(end.iso)", host: host.name, port: port, message: reason)
        entry.person = person
        entry.reason = reason
        try record([entry])
    }

    package func silences(at time: Date) throws(InputError) -> [Silence] {
        try database.run("SELECT host, port, until FROM silences WHERE until > ?", time.iso).map {
            Silence(host: $0[0] ?? "", port: $0[1].flatMap { Int($0) }, until: $0[2].flatMap(Date.init(iso:)))
        }
    }
}
