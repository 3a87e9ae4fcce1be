import Checks
import FoundationEssentials
import Model
import Support
import Verdicts
import Wording

extension StateFile {
    /// What is remembered of each endpoint.
    package func histories(of endpoints: [HostPort]) throws(InputError) -> [HostPort: EndpointHistory] {
        var histories: [HostPort: EndpointHistory] = [:]
        let installedByActions = try ownCertificates()
        for name in endpoints {
            histories[name] = EndpointHistory(memory: try memory(of: name), openChanges: try openChanges(at: name))
            histories[name]?.ownCertificates = installedByActions
        }
        return histories
    }

    /// Remembers what the endpoints serve, and what changed. Call it in the transaction that read their histories.
    package func storeDrift(of evaluation: Evaluation, keepingOpen: Set<String>) throws(InputError) {
        for name in evaluation.endpoints.map(\.judged.name) {
            guard let drift = evaluation.drifts[name] else { continue }
            for change in drift.news { try add(change, at: evaluation.time) }
            for change in drift.undone where !keepingOpen.contains(change.id) {
                try closeChange(change.id)
            }
            if let memory = drift.memory {
                try database.run("INSERT OR REPLACE INTO endpoints VALUES (?, ?)", name, encoded(memory))
            }
        }
    }

    package func rememberedEndpoints() throws(InputError) -> [String] {
        try database.run("SELECT name FROM endpoints").compactMap { $0[0] }
    }

    package func memory(of endpoint: HostPort) throws(InputError) -> ChainMemory {
        guard let row = try database.run("SELECT chains FROM endpoints WHERE name = ?", endpoint).first else {
            return ChainMemory()
        }
        return try decoded(row[0])
    }

    /// Records `entries`, and remembers `key` as judged, so that it is not reported as unknown when a CT log shows it.
    package func record(_ entries: [HistoryEntry], key: Pin? = nil) throws(InputError) {
        for entry in entries {
            try database.run(
                "INSERT INTO entries (time, kind, code, host, port, message, severity, id, old, new, is_open, person, reason, pin) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?)",
                entry.time.iso, entry.kind.rawValue, entry.code, entry.host, entry.port, entry.message,
                entry.severity.rawValue, entry.id, entry.change?.old, entry.change?.new, entry.person, entry.reason,
                entry.key)
        }
        if let key { try database.run("INSERT OR IGNORE INTO judged_keys VALUES (?)", key) }
    }

    /// Takes back the entries that an action wrote when it began.
    package func forget(action id: String) throws(InputError) {
        try database.run("DELETE FROM entries WHERE kind = 'action' AND id = ?", id)
    }

    /// Adds an open change, unless it is there.
    package func restore(_ change: Finding) throws(InputError) {
        guard try database.run("SELECT 1 FROM entries WHERE id = ?", change.id).isEmpty else { return }
        try add(change, at: change.since ?? Date())
    }

    /// Accepts the change `id`, which may have been undone since. Returns its message, or nil if there is none.
    package func acknowledge(_ id: String, reason: String, by person: String, at time: Date) throws(InputError)
        -> String?
    {
        guard let row = try unacknowledgedChange(id) else { return nil }
        try closeChange(id)
        var entry = HistoryEntry(
            time: time, kind: .ack, code: row[0] ?? "", host: row[1], port: row[2].flatMap { Int($0) },
            message: reason)
        entry.id = id
        entry.person = person
        entry.reason = reason
        try record([entry])
        return row[3]
    }

    package func canAcknowledge(_ id: String) throws(InputError) -> Bool { try unacknowledgedChange(id) != nil }

    package func record(acknowledgementOf finding: Finding, reason: String, by person: String, at time: Date)
        throws(InputError)
    {
        var entry = HistoryEntry(
            time: time, kind: .ack, code: finding.code.rawValue, host: finding.host, port: finding.port, message: reason
        )
        entry.id = finding.id
        entry.person = person
        entry.reason = reason
        try record([entry])
    }

    /// The newest `limit` entries, oldest first.
    package func entries(
        _ kinds: [HistoryEntry.Kind] = HistoryEntry.Kind.listed, host: Host? = nil, port: Int? = nil,
        since: Date? = nil, limit: Int = -1
    ) throws(InputError)
        -> [HistoryEntry]
    {
        let rows = try database.run(
            """
            SELECT time, kind, code, host, port, message, severity, id, old, new, is_open, person, reason, pin FROM entries
            WHERE instr(?5, ' ' || kind || ' ') AND (?1 IS NULL OR host = ?1) AND (?2 IS NULL OR port = ?2) AND (?3 IS NULL OR time >= ?3)
            ORDER BY number DESC LIMIT ?4
            """, host, port, since?.iso, limit, kinds.map { " \($0.rawValue) " }.joined())
        return try rows.reversed().map { row throws(InputError) in
            guard let time = row[0].flatMap(Date.init(iso:)), let kind = row[1].flatMap(HistoryEntry.Kind.init) else {
                throw database.unreadableRow
            }
            var entry = HistoryEntry(
                time: time, kind: kind, code: row[2] ?? "", host: row[3], port: row[4].flatMap { Int($0) },
                message: row[5] ?? "")
            entry.severity = row[6].flatMap(Severity.init) ?? .info
            entry.id = row[7]
            entry.isOpen = row[10] == "1"
            entry.person = row[11]
            entry.reason = row[12]
            entry.key = row[13]
            entry.change = row[8].map { Transition(old: $0, new: row[9] ?? "") }
            return entry
        }
    }

    /// One that warns stays open until it is acknowledged.
    package func add(_ change: Finding, at time: Date) throws(InputError) {
        try database.run(
            """
            INSERT INTO entries (time, kind, code, host, port, message, severity, id, old, new, is_open, headline, subject, fix, addresses)
            VALUES (?, 'change', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            """,
            time.iso, change.code.rawValue, change.host, change.port, change.message, change.severity.rawValue,
            change.id,
            change.change?.old, change.change?.new, change.severity == .info ? 0 : 1, change.headline, change.subject,
            change.fix, encoded(change.addresses))
    }

    func closeChange(_ id: String?) throws(InputError) {
        try database.run("UPDATE entries SET is_open = 0 WHERE is_open AND id = ?", with: [id])
    }

    private func unacknowledgedChange(_ id: String) throws(InputError) -> [String?]? {
        let sql =
            "SELECT code, host, port, message, kind = 'change' AND severity != 'info' FROM entries WHERE id = ? ORDER BY is_open DESC, number DESC LIMIT 1"
        return try database.run(sql, id).first { $0[4] == "1" }
    }

    private func openChanges(at endpoint: HostPort) throws(InputError) -> [Finding] {
        let sql =
            "SELECT code, time, headline, message, subject, fix, old, new, addresses FROM entries WHERE is_open AND host = ? AND port = ?"
        return try database.run(sql, endpoint.host, endpoint.port).map { row throws(InputError) in
            let text = row.map { $0 ?? "" }
            guard let code = FindingCode(rawValue: text[0]) else { throw database.unreadableRow }
            var finding = Finding(
                code, endpoint: endpoint, addresses: try decoded(text[8]), subject: text[4],
                cause: "\(text[6]) \(text[7])", text[2],
                detail: text[3].dropFirst(text[2].count).trimmed, fix: text[5])
            finding.since = Date(iso: text[1])
            finding.change = Transition(old: text[6], new: text[7])
            return finding
        }
    }
}
