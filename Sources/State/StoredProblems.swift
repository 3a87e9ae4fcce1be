import Alerting
import Checks
import FoundationEssentials
import Model
import Support

/// Tells which save of the problems a file holds.
package struct ProblemsEdition: Codable, Equatable, Sendable {
    package let clock: Int
    /// Two processes that could not share a file may have reached one clock with different problems.
    private let stamp: Int

    /// That of a file in which no problems have been saved.
    package static let none: ProblemsEdition = ProblemsEdition(clock: 0, stamp: 0)

    package static func new(clock: Int) -> ProblemsEdition {
        ProblemsEdition(clock: clock, stamp: .random(in: 1...(.max)))
    }
}

extension StateFile {
    package func edition() throws(InputError) -> ProblemsEdition {
        try fact("edition") ?? .none
    }

    package func problems() throws(InputError) -> Problems {
        try reading { () throws(InputError) in

            let all = try database.run("SELECT problem, seen_clock, seen_time FROM problems").map {
                row throws(InputError) in
                var problem: Problem = try decoded(row[0])
                problem.seenClock = row[1].flatMap { Int($0) } ?? problem.seenClock
                problem.seenTime =
                    row[2].flatMap { Double($0) }.map(Date.init(timeIntervalSince1970:)) ?? problem.seenTime
                return problem
            }
            return Problems(all, channels: try fact("channels") ?? [:], clock: try edition().clock)
        }
    }

    /// Call it in a transaction. If the file holds the edition `base`, only what is unsaved is written.
    package func save(_ problems: Problems, as new: ProblemsEdition, after base: ProblemsEdition) throws(InputError) {
        let stored = try edition()
        guard stored != new else { return }
        try write(problems, as: new, isWhole: stored != base)
    }

    func replace(with problems: Problems) throws(InputError) {
        try write(problems, as: .new(clock: problems.clock), isWhole: true)
    }

    private func write(_ problems: Problems, as new: ProblemsEdition, isWhole: Bool) throws(InputError) {
        if isWhole { try database.run("DELETE FROM problems") }
        for id in isWhole ? problems.all.map(\.id) : Array(problems.unsaved.changed) {
            guard let problem = problems[id] else {
                try database.run("DELETE FROM problems WHERE id = ?", id)
                continue
            }
            try database.run(
                "INSERT OR REPLACE INTO problems VALUES (?, ?, ?, ?)", id, problem.seenClock,
                problem.seenTime.timeIntervalSince1970, encoded(problem))
        }
        for id in problems.unsaved.seen {
            guard let problem = problems[id] else { continue }
            try database.run(
                "UPDATE problems SET seen_clock = ?, seen_time = ? WHERE id = ?", problem.seenClock,
                problem.seenTime.timeIntervalSince1970, id)
        }
        try setFact("channels", to: problems.channels)
        try setFact("edition", to: new)
    }

    func fact<Value: Decodable>(_ name: String) throws(InputError) -> Value? {
        guard let row = try database.run("SELECT value FROM facts WHERE name = ?", name).first else { return nil }
        return try decoded(row[0]) as Value
    }

    func setFact(_ name: String, to value: some Encodable) throws(InputError) {
        try database.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, encoded(value))
    }

    func problemsOfVersion1() throws(InputError) -> Problems {
        var old = Version1()
        for row in try database.run("SELECT finding, scope FROM problems") {
            old.add(open: try decoded(row[0]), scope: Scope(storedName: row[1] ?? ""))
        }
        for row in try database.run("SELECT id, channel, severity, cause, time FROM told").map({ $0.map { $0 ?? "" } })
        {
            guard let severity = Severity(rawValue: row[2]), let time = Double(row[4]) else {
                throw database.unreadableRow
            }
            old.add(
                sent: row[0], channel: row[1], severity: severity, incident: row[3],
                at: Date(timeIntervalSince1970: time))
        }
        for row in try database.run("SELECT alert, channel FROM outbox ORDER BY number") {
            old.add(unsent: try decoded(row[0]), channel: row[1] ?? "")
        }
        return old.converted
    }
}
