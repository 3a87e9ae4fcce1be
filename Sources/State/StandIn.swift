import Support

/// While the state file cannot be written, a spare file stands in for it, and later hands back what it was given.
/// The problems are no part of this: both files hold them all the time. Call these in a transaction.
extension StateFile {
    package enum StandIn: String, Codable, Sendable {
        /// It began with all that the state file remembered.
        case whole
        /// The state file could not even be read.
        case blind
    }

    private static let entryColumns: String =
        "time, kind, code, host, port, message, severity, id, old, new, is_open, headline, subject, fix, addresses"
    private static let memoryTables: [String] = ["endpoints", "marks", "judged_keys", "silences"]

    /// Nil if it stands in for no file.
    package func standIn() throws(InputError) -> StandIn? { try fact("stand-in") }

    package func startStandingIn(for file: StateFile?) throws(InputError) -> StandIn {
        var kind = StandIn.blind
        if let file {
            do throws(InputError) {
                try file.reading { () throws(InputError) in
                    for table in StateFile.memoryTables { try copy("SELECT * FROM \(table)", from: file, into: table) }
                    // Their negative numbers tell the open changes from the entries that are new.
                    try copy(
                        "SELECT -number, \(StateFile.entryColumns) FROM entries WHERE is_open", from: file,
                        into: "entries")
                }
                kind = .whole
            } catch {
                try forgetPast()
            }
        }
        try setFact("stand-in", to: kind)
        return kind
    }

    /// Takes what `spare` was given in this file's place. Taking it twice does no harm.
    package func takeBack(from spare: StateFile) throws(InputError) {
        guard let kind = try spare.standIn() else { return }
        for row in try spare.database.run("SELECT id FROM entries WHERE NOT is_open AND kind = 'change'") {
            try closeChange(row[0])
        }
        let rows = try spare.database.run(
            "SELECT \(StateFile.entryColumns) FROM entries WHERE number > 0 ORDER BY number")
        let known =
            try rows.isEmpty
            ? []
            : Set(
                database.run(
                    "SELECT \(StateFile.entryColumns) FROM entries WHERE time >= ?", rows.compactMap { $0[0] }.min()))
        let open = Set(try database.run("SELECT id FROM entries WHERE is_open").compactMap { $0[0] })
        for row in rows where !known.contains(row) && !(row[1] == "change" && row[7].map(open.contains) == true) {
            try insert(row, into: "entries (\(StateFile.entryColumns))")
        }
        // A blind stand-in took whatever it first saw for the baseline, which would hide a change.
        for table in kind == .whole ? ["endpoints", "marks", "judged_keys"] : ["judged_keys"] {
            try copy("SELECT * FROM \(table)", from: spare, into: table)
        }
    }

    package func stopStandingIn() throws(InputError) {
        try forgetPast()
        try database.run("DELETE FROM facts WHERE name = 'stand-in'")
    }

    /// Fills a new file from a connection that is still open on the one that was deleted.
    package func refill(from deleted: StateFile) throws(InputError) {
        guard try database.run("SELECT 1 FROM entries LIMIT 1").isEmpty else { return }
        try deleted.reading { () throws(InputError) in
            for table in StateFile.memoryTables + ["entries"] {
                try copy("SELECT * FROM \(table)", from: deleted, into: table)
            }
        }
    }

    private func forgetPast() throws(InputError) {
        for table in StateFile.memoryTables + ["entries"] { try database.run("DELETE FROM \(table)") }
    }

    private func copy(_ query: String, from other: StateFile, into table: String) throws(InputError) {
        for row in try other.database.run(query) { try insert(row, into: table) }
    }

    private func insert(_ row: [String?], into table: String) throws(InputError) {
        try database.run(
            "INSERT OR REPLACE INTO \(table) VALUES (\(row.map { _ in "?" }.joined(separator: ", ")))", with: row)
    }
}
