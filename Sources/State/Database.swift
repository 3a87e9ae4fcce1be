import CSQLite
import Support

/// Owns one SQLite connection. Every value goes in and comes out as text, which the columns convert.
final class Database {
    private(set) var path: String
    private var connection: OpaquePointer?
    private var statements: [String: OpaquePointer] = [:]

    /// With no path, the database is in memory.
    init(path file: String?, timeout: Double) throws(InputError) {
        path = file ?? "the state in memory"
        // A name that starts with "file:" or ":" means something else to SQLite.
        let name = file.map { $0.hasPrefix("/") ? $0 : "./" + $0 } ?? ":memory:"
        guard sqlite3_open_v2(name, &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nil) == SQLITE_OK else {
            throw failure()
        }
        wait(forLocks: timeout)
    }

    /// A copy in memory, under the same name.
    func copy() throws(InputError) -> Database {
        let copy = try Database(path: nil, timeout: 0)
        copy.path = path
        guard let backup = sqlite3_backup_init(copy.connection, "main", connection, "main") else { throw failure() }
        sqlite3_backup_step(backup, -1)
        guard sqlite3_backup_finish(backup) == SQLITE_OK else { throw copy.failure() }
        return copy
    }

    func wait(forLocks seconds: Double) { sqlite3_busy_timeout(connection, Int32(seconds * 1000)) }

    deinit {
        for statement in statements.values { sqlite3_finalize(statement) }
        sqlite3_close(connection)
    }

    var isInTransaction: Bool { sqlite3_get_autocommit(connection) == 0 }

    /// If this fails, SQLite has rolled back by itself, or does so when the file is closed.
    func rollBack() { if isInTransaction { sqlite3_exec(connection, "ROLLBACK", nil, nil, nil) } }

    func script(_ sql: String) throws(InputError) {
        guard sqlite3_exec(connection, sql, nil, nil, nil) == SQLITE_OK else { throw failure() }
    }

    @discardableResult
    func run(_ sql: String, _ values: (any CustomStringConvertible)?...) throws(InputError) -> [[String?]] {
        try run(sql, with: values.map { $0?.description })
    }

    @discardableResult
    func run(_ sql: String, with values: [String?]) throws(InputError) -> [[String?]] {
        var statement = statements[sql]
        guard statement != nil || sqlite3_prepare_v2(connection, sql, -1, &statement, nil) == SQLITE_OK else {
            throw failure()
        }
        statements[sql] = statement
        defer {
            sqlite3_reset(statement)
            sqlite3_clear_bindings(statement)
        }
        for (index, value) in values.enumerated() {
            guard let text = value else { continue }
            guard pw_bind_text(statement, Int32(index + 1), text, Int32(text.utf8.count)) == SQLITE_OK else {
                throw failure()
            }
        }
        var rows: [[String?]] = []
        while case let status = sqlite3_step(statement), status != SQLITE_DONE {
            guard status == SQLITE_ROW else { throw failure() }
            rows.append(
                (0..<sqlite3_column_count(statement)).map {
                    sqlite3_column_text(statement, $0).map { String(cString: $0) }
                })
        }
        return rows
    }

    private func failure() -> InputError {
        let cause = String(cString: sqlite3_errmsg(connection))
        let isDamaged = [SQLITE_CORRUPT, SQLITE_NOTADB].contains(sqlite3_errcode(connection))
        return isDamaged ? damaged(cause) : InputError(file: path, "cannot be used as the state file: \(cause)")
    }

    var unreadableRow: InputError { damaged("a row cannot be read") }

    func damaged(_ cause: String) -> InputError {
        InputError(
            file: path, kind: .damaged,
            "is damaged or no state file (\(cause)); it was left as it is, so restore it or move it away")
    }
}
