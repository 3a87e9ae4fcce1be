import Alerting
import Support

/// Messages wait here until their channel has taken them.
extension StateFile {
    func enqueue(_ alert: Alert, for channel: String) throws(InputError) {
        try database.run("INSERT INTO outbox (channel, id, alert) VALUES (?, ?, ?)", channel, alert.id, encoded(alert))
    }

    /// The oldest, so that a channel hears of a problem's start before its end.
    package func nextAlert(for channel: String) throws(InputError) -> Alert? {
        guard
            let row = try database.run("SELECT alert FROM outbox WHERE channel = ? ORDER BY number LIMIT 1", channel)
                .first
        else { return nil }
        return try decoded(row[0]) as Alert
    }

    package func remove(_ alert: Alert) throws(InputError) {
        try database.run("DELETE FROM outbox WHERE id = ?", alert.id)
    }

    package func pendingCounts() throws(InputError) -> [String: Int] {
        Dictionary(
            uniqueKeysWithValues: try database.run("SELECT channel, count(*) FROM outbox GROUP BY channel").map {
                ($0[0] ?? "", Int($0[1] ?? "") ?? 0)
            })
    }
}
