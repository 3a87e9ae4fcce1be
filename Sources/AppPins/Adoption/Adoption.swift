import Documents
import FoundationEssentials
import Model
import Support

/// Percent of users by version, from a CSV as a store or an analytics console exports it.
package struct Adoption {
    private typealias Row = CSV.Row

    /// Two columns that differ by no more than this many points tell the same, such as a count and its percentage.
    private static let roundingPoints: Double = 1
    private static let longestTrend: Double = 31 * .day
    /// What rounded shares add up to: at least this as percent, and at most that as fractions.
    private static let almostAll: Double = 99
    private static let wholeFraction: Double = 1.02

    package let shares: [(version: String, share: Double)]
    package let versionColumn: String
    package let usersColumn: String
    /// The day that was read, if the table has several days or names its one.
    package let day: Day?
    /// The first day within a month before that, if the table has several days.
    package private(set) var earlier: (day: Day, shares: [(version: String, share: Double)])?
    /// Android's version codes, and not the names that users see.
    package var hasVersionCodes: Bool { versionColumn.lowercased().contains("code") }

    package init(_ file: InputFile, columns named: AdoptionColumns = AdoptionColumns()) throws(InputError) {
        let all = try CSV.rows(in: file)
        guard let top = all.firstIndex(where: { AdoptionHeader($0.cells, named: named) != nil }),
            let header = AdoptionHeader(all[top].cells, named: named)
        else { throw InputError(file: file.name, "has no header with \(named.wanted)") }
        let (names, place) = all[top]
        guard header.versions.count == 1 else {
            throw InputError(
                place,
                "\(listed(header.versions.map { names[$0].quoted })) could each be the version; name one as `version_column`"
            )
        }
        let version = header.versions[0]
        let body = try Adoption.figures(in: all[(top + 1)...], under: names, header: header)
        if let app = header.app, case let apps = body.compactMap({ $0.cells.dropFirst(app).first }).distinct,
            apps.count > 1
        {
            throw InputError(place, "the table is of several apps, \(listed(apps.map(\.quoted))); export one")
        }
        let days = try Adoption.days(of: body, under: names, header: header)
        let (day, rows) = days[days.count - 1]
        // A column of text, such as a device's model, counts nobody.
        let counting = header.users.filter { column in
            rows.contains { $0.cells.indices.contains(column) && number($0.cells[column], isPercent: false) != nil }
        }
        let columns = counting.isEmpty ? [header.users[0]] : counting
        let readings = try columns.map { column throws(InputError) in
            try Adoption.shares(in: rows, version: version, users: column, named: names[column], file: file.name)
        }
        guard
            readings.allSatisfy({
                zip($0, readings[0]).allSatisfy { abs($0.share - $1.share) <= Adoption.roundingPoints }
            })
        else {
            throw InputError(
                place, "\(listed(columns.map { names[$0].quoted })) could each be the users; name one as `users_column`"
            )
        }
        shares = readings[0]
        versionColumn = names[version]
        usersColumn = names[columns[0]]
        self.day = day
        if let last = day,
            let first = days.dropLast().first(where: {
                $0.day.map { last.start.timeIntervalSince($0.start) <= Adoption.longestTrend } == true
            }),
            let start = first.day,
            let past = try? Adoption.shares(
                in: first.rows, version: version, users: columns[0], named: usersColumn, file: file.name)
        {
            earlier = (start, past)
        }
    }

    /// The rows that are not notes, totals or the header again.
    private static func figures(in rows: ArraySlice<Row>, under names: [String], header: AdoptionHeader)
        throws(InputError) -> [Row]
    {
        let version = header.versions[0]
        let (wordForAll, wholeNumber) = (compiledOnce(/(all|overall|sum)\b/), compiledOnce(/(\d+)\.0+/))
        var kept: [Row] = []
        let lastFigures = rows.lastIndex { $0.cells.count > 1 && $0.cells.joined().contains(where: \.isNumber) } ?? 0
        for (index, var row) in zip(rows.indices, rows)
        where row.cells.map({ $0.lowercased() }) != names.map({ $0.lowercased() }) {
            let cell = row.cells.dropFirst(version).first ?? ""
            let isOfAll = cell.lowercased().prefixMatch(of: wordForAll) != nil
            guard cell.contains(where: \.isNumber) || !(isOfAll || row.cells.contains(where: isTotal)) else { continue }
            // A note is one cell with no number. Among the figures, nothing tells it from a row that was garbled.
            let isNote = row.cells.count { !$0.isEmpty } == 1 && !row.cells.joined().contains(where: \.isNumber)
            if isNote, kept.isEmpty || index > lastFigures, !row.cells.joined().contains("\u{FFFD}") { continue }
            guard row.cells.count > max(version, header.users[0], header.date ?? 0),
                !cell.isEmpty || header.isFromStore,
                row.cells.dropFirst(names.count).allSatisfy(\.isEmpty)
            else { throw InputError(row.place, "the row does not fit the header; quote any number that holds a comma") }
            // A spreadsheet may give a version code decimals.
            let isCode = names[version].lowercased().contains("code")
            let code = isCode ? cell.wholeMatch(of: wholeNumber).map { String($0.1) } : nil
            row.cells[version] = code ?? (cell.isEmpty ? "unknown" : bareVersion(cell))
            if let system = header.system, row.cells.indices.contains(system), cell.first?.isNumber == true {
                row.cells[version] = "\(row.cells[system]) \(row.cells[version])"
            }
            kept.append(row)
        }
        return kept
    }

    private static func isTotal(_ cell: String) -> Bool {
        cell.lowercased().split(separator: " ").contains { $0.wholeMatch(of: compiledOnce(/(sub)?totals?:?/)) != nil }
    }

    /// The rows of each day, the latest last, and never none. A table with one date for each version tells when each came
    /// out, and is taken whole.
    private static func days(of rows: [Row], under names: [String], header: AdoptionHeader) throws(InputError) -> [(
        day: Day?, rows: [Row]
    )] {
        func isSeries(by column: Int) -> Bool {
            rows.grouped { $0.cells[header.versions[0]] }.contains { Set($0.map { $0.cells[column] }).count > 1 }
        }
        let periods = names.indices.lazy.filter { column in
            !header.versions.contains(column) && !header.users.contains(column)
                && rows.allSatisfy {
                    $0.cells.indices.contains(column) && isPeriod($0.cells[column], under: names[column])
                }
        }
        guard let date = header.date ?? periods.first(where: isSeries) else { return [(nil, rows)] }
        let byDate = rows.grouped { $0.cells[date] }
        guard byDate.count > 1 else { return [(rows.first.flatMap { day(in: $0.cells[date]) }, rows)] }
        guard isSeries(by: date) || header.isFromStore || header.isDateNamed else { return [(nil, rows)] }
        let dated = try byDate.map { same throws(InputError) -> (day: Day, rows: [Row]) in
            guard let day = day(in: same[0].cells[date]) else {
                throw InputError(
                    same[0].place, "\(same[0].cells[date].quoted) is not a day with its year first, such as 2027-03-01"
                )
            }
            return (day, same)
        }
        return dated.grouped(by: \.day).sorted { $0[0].day.start < $1[0].day.start }.map {
            ($0[0].day, $0.flatMap(\.rows))
        }
    }

    /// Whether a cell names a stretch of time, by its heading or by its form.
    private static func isPeriod(_ cell: String, under heading: String) -> Bool {
        let words = Set(heading.lowercased().split { !$0.isLetter })
        guard words.isDisjoint(with: ["version", "build", "code", "release"]) else { return false }
        return !words.isDisjoint(with: ["date", "day", "week", "month", "quarter", "year", "period"])
            || cell.prefixMatch(of: compiledOnce(/20\d\d[-\/.]W?\d|\d\d?[-\/.]\d\d?[-\/.]20\d\d|\d\d?\/\d\d?\/\d\d$/))
                != nil
    }

    private static func day(in cell: String) -> Day? {
        cell.prefixMatch(of: compiledOnce(/(\d{4})[-\/.]?(\d\d)[-\/.]?(\d\d)\b|(\d{4}-\d\d-\d\d)T/)).flatMap { match in
            Day(match.4.map(String.init) ?? [match.1, match.2, match.3].compactMap(\.self).joined(separator: "-"))
        }
    }

    private static func shares(in rows: [Row], version: Int, users: Int, named name: String, file: String)
        throws(InputError) -> [(version: String, share: Double)]
    {
        let isPercent = ["share", "percent", "%"].contains(where: name.lowercased().contains)
        let counts = try rows.map { row throws(InputError) -> (version: String, users: Double) in
            let cell = row.cells.dropFirst(users).first ?? ""
            guard let count = number(cell, isPercent: isPercent || cell.hasSuffix("%")) else {
                throw InputError(row.place, "\(cell.quoted) is not a number of users")
            }
            return (row.cells[version], count)
        }
        let total = counts.map(\.users).reduce(0, +)
        guard total > 0 else { throw InputError(file: file, "lists no users") }
        // Percentages that fall short of 100 leave users out. Those that add up to 1 are fractions.
        let hasSigns = rows.allSatisfy { $0.cells[users].hasSuffix("%") }
        let isShort = total < Adoption.almostAll && (hasSigns || (isPercent && total > Adoption.wholeFraction))
        let all = counts + (isShort ? [("versions that it does not list", 100 - total)] : [])
        return all.grouped(by: \.version).map {
            ($0[0].version, ($0.map(\.users).reduce(0, +) / (isShort ? 100 : total) * 1e8).rounded() / 1e6)
        }
    }
}

/// Consoles write a version as "v4.2" or "4.2 (420)", and a spreadsheet may make it "4,2".
private func bareVersion(_ cell: String) -> String {
    var name = Substring(String(cell.map { $0 == "," ? "." : $0 }))
    if name.first.map("vV'".contains) == true, name.dropFirst().first?.isNumber == true { name = name.dropFirst() }
    if name.hasSuffix(")"), let open = name.lastIndex(of: "("), Int(name[open...].dropFirst().dropLast()) != nil {
        name = name[..<open]
    }
    return name.trimmed
}

/// Users are whole, so a mark before each three digits groups them. In a percentage it is the decimal mark.
private func number(_ cell: String, isPercent: Bool) -> Double? {
    let text = cell.filter { !$0.isWhitespace && $0 != "%" && $0 != "'" }
    let isGrouped = [",", "."].contains { (mark: Character) in
        let groups = text.split(separator: mark, omittingEmptySubsequences: false)
        return groups.count > 1 && (1...3).contains(groups[0].count) && !text.hasPrefix("0")
            && groups.dropFirst().allSatisfy { $0.count == 3 } && groups.joined().allSatisfy(\.isNumber)
    }
    if !isPercent, isGrouped { return Double(text.filter(\.isNumber)) }
    return Double(String(text.map { $0 == "," ? "." : $0 })).flatMap { (0...1e12).contains($0) ? $0 : nil }
}
