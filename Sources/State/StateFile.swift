import FoundationEssentials
import Support

/// The state file. Several processes may write to it at once, and what a transaction commits survives a crash.
/// One object is for one thread at a time.
package final class StateFile {
    /// "pinw".
    private static let applicationID: Int = 0x7069_6E77

    /// Step n takes a file from version n to n + 1. A released step is never edited.
    private static let migrations: [String] = [
        """
        CREATE TABLE endpoints (name TEXT PRIMARY KEY, chains TEXT NOT NULL) WITHOUT ROWID;
        CREATE TABLE entries (
            number INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL, code TEXT NOT NULL, host TEXT,
            port INTEGER, message TEXT NOT NULL, severity TEXT NOT NULL, id TEXT, old TEXT, new TEXT,
            is_open INTEGER NOT NULL, headline TEXT, subject TEXT, fix TEXT, addresses TEXT);
        CREATE INDEX open_entries ON entries (host, port) WHERE is_open;
        CREATE TABLE judged_keys (pin TEXT PRIMARY KEY) WITHOUT ROWID;
        CREATE TABLE problems (id TEXT PRIMARY KEY, scope TEXT NOT NULL, finding TEXT NOT NULL);
        CREATE INDEX problems_by_scope ON problems (scope);
        CREATE TABLE told (
            id TEXT, channel TEXT, severity TEXT NOT NULL, cause TEXT NOT NULL, time REAL NOT NULL,
            PRIMARY KEY (id, channel)) WITHOUT ROWID;
        CREATE TABLE outbox (number INTEGER PRIMARY KEY, channel TEXT NOT NULL, id TEXT NOT NULL, alert TEXT NOT NULL);
        CREATE TABLE silences (host TEXT NOT NULL, port INTEGER, until TEXT NOT NULL);
        CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
        """,
        """
        DROP TABLE problems;
        DROP TABLE told;
        DROP TABLE outbox;
        CREATE TABLE problems (
            id TEXT PRIMARY KEY, seen_clock INTEGER NOT NULL, seen_time REAL NOT NULL, problem TEXT NOT NULL);
        CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
        """,
        """
        ALTER TABLE entries ADD COLUMN person TEXT;
        ALTER TABLE entries ADD COLUMN reason TEXT;
        ALTER TABLE entries ADD COLUMN pin TEXT;
        UPDATE entries SET person = subject, reason = fix, subject = NULL, fix = NULL WHERE kind != 'change';
        UPDATE entries SET pin = substr(message, 17, 44)
            WHERE kind = 'action' AND code = 'drill' AND message LIKE 'The private key %';
        """,
    ]

    private(set) var database: Database
    /// The file is of an older format and could not be written, so this is a converted copy that takes no changes.
    package private(set) var isCopy: Bool = false
    package var path: String { database.path }

    /// Makes the file if it is absent, and converts an older one. One that is damaged, newer or another program's is
    /// refused untouched. It waits `timeout` seconds for a lock.
    package init(path: String?, timeout: Double = 10) throws(InputError) {
        database = try Database(path: path, timeout: timeout)
        try database.script("PRAGMA synchronous = FULL")
        let found = try version()
        if found > 0 { try checkIntegrity() }
        guard found < StateFile.migrations.count else { return }
        do throws(InputError) { try upgrade() } catch {
            guard found > 0, error.kind == .other else { throw error }
            database = try database.copy()
            isCopy = true
            try upgrade()
            try database.script("PRAGMA query_only = ON")
        }
    }

    package func wait(forLocks seconds: Double) { database.wait(forLocks: seconds) }

    /// Runs `body` as one transaction. With `isTrial`, what it wrote is then undone.
    package func transaction<Value>(isTrial: Bool = false, _ body: () throws(InputError) -> Value) throws(InputError)
        -> Value
    {
        try begin()
        defer { rollBack() }
        let value = try body()
        if !isTrial { try commit() }
        return value
    }

    /// Runs `body`, which only reads, on the file as it is at one moment.
    package func reading<Value>(_ body: () throws(InputError) -> Value) throws(InputError) -> Value {
        guard !database.isInTransaction else { return try body() }
        try database.script("BEGIN")
        defer { rollBack() }
        return try body()
    }

    package func begin() throws(InputError) { try database.script("BEGIN IMMEDIATE") }
    package func commit() throws(InputError) { try database.script("COMMIT") }
    package func rollBack() { database.rollBack() }

    /// Another process may have done it meanwhile.
    private func upgrade() throws(InputError) {
        try transaction { () throws(InputError) in
            let found = try version()
            let carried = found == 1 ? try problemsOfVersion1() : nil
            for step in StateFile.migrations.dropFirst(found) { try database.script(step) }
            try database.script(
                "PRAGMA application_id = \(StateFile.applicationID); PRAGMA user_version = \(StateFile.migrations.count)"
            )
            if let carried { try replace(with: carried) }
        }
    }

    /// 0 for an empty file.
    private func version() throws(InputError) -> Int {
        let sql =
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        let facts = try database.run(sql)[0].map { Int($0 ?? "") ?? 0 }
        guard facts[0] == StateFile.applicationID && facts[1] > 0 || facts == [0, 0, 0] else {
            throw database.damaged("it is another program's database")
        }
        guard facts[1] <= StateFile.migrations.count else {
            throw InputError(
                file: database.path, kind: .tooNew,
                "has format \(facts[1]), from a newer pinwatch; it was left as it is, so upgrade pinwatch")
        }
        return facts[1]
    }

    private func checkIntegrity() throws(InputError) {
        let verdict = try database.run("PRAGMA quick_check(1)").first?.first ?? nil
        guard verdict == "ok" else { throw database.damaged(verdict?.lines.last ?? "its check failed") }
    }

    func encoded(_ value: some Encodable) -> String {
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        return String(decoding: (try? encoder.encode(value)) ?? Data(), as: UTF8.self)
    }

    func decoded<Value: Decodable>(_ text: String?) throws(InputError) -> Value {
        guard let value = try? JSONDecoder().decode(Value.self, from: Data((text ?? "").utf8)) else {
            throw database.unreadableRow
        }
        return value
    }
}
