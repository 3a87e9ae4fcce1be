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
    ]

    let database: Database
    package var path: String { database.path }

    /// Makes the file if it is absent. One that is damaged, newer or another program's is refused untouched, and an
    /// older one is upgraded only when its problems are first saved. It waits `patience` seconds for a lock.
    package init(path: String?, patience: Double = 10) throws(InputError) {
        database = try Database(path: path, patience: patience)
        try database.script("PRAGMA synchronous = FULL")
        guard try version() == 0 else {
            try checkIntegrity()
            return
        }
        try transaction { () throws(InputError) in if try version() == 0 { try upgrade() } }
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
    package func rollBack() { if database.isInTransaction { try? database.script("ROLLBACK") } }

    /// Call it in a transaction. The step to version 2 drops the problems, so the caller saves them anew.
    func upgrade() throws(InputError) {
        for step in StateFile.migrations.dropFirst(try version()) { try database.script(step) }
        try database.script(
            "PRAGMA application_id = \(StateFile.applicationID); PRAGMA user_version = \(StateFile.migrations.count)")
    }

    /// 0 for an empty file.
    func version() throws(InputError) -> Int {
        let sql =
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        let facts = try database.run(sql)[0].map { Int($0 ?? "") ?? 0 }
        guard facts[0] == StateFile.applicationID && facts[1] > 0 || facts == [0, 0, 0] else {
            throw database.damaged("it is another program's database")
        }
        guard facts[1] <= StateFile.migrations.count else {
            throw InputError(
                file: database.path,
                "has format \(facts[1]), \(InputError.newerFormat)")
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
