import FoundationEssentials

/// A calendar date, with no time zone of its own.
package struct Day: Hashable, Comparable, Sendable, CustomStringConvertible {
    private static let calendar: Calendar = {
        var calendar = Calendar(identifier: .gregorian)
        calendar.timeZone = .gmt
        return calendar
    }()

    /// 00:00 UTC on this date.
    package let start: Date

    package init?(year: Int, month: Int, day: Int) {
        guard (1...9999).contains(year), (1...12).contains(month), (1...31).contains(day) else { return nil }
        guard let date = Day.calendar.date(from: DateComponents(year: year, month: month, day: day)),
            Day.calendar.component(.day, from: date) == day
        else { return nil }
        start = date
    }

    /// Reads exactly `YYYY-MM-DD`.
    package init?(_ text: some StringProtocol) {
        let parts = text.split(separator: "-", omittingEmptySubsequences: false)
        guard parts.map(\.count) == [4, 2, 2] else { return nil }
        self.init(fields: parts.map { String($0) })
    }

    /// Reads `yyyy-MM-dd` as Java's strict formatter does: fields of any width, and anything after the day.
    package init?(leading text: String) {
        let parts = text.trimmed.split(separator: "-", maxSplits: 2, omittingEmptySubsequences: false)
        guard parts.count == 3 else { return nil }
        self.init(fields: [parts[0], parts[1], parts[2].prefix(while: \.isNumber)].map(String.init))
    }

    private init?(fields: [String]) {
        let numbers = fields.compactMap { $0.allSatisfy(\.isNumber) ? Int($0) : nil }
        guard numbers.count == 3 else { return nil }
        self.init(year: numbers[0], month: numbers[1], day: numbers[2])
    }

    /// The date that `instant` falls on in UTC.
    package init(of instant: Date) {
        start = Date(timeIntervalSince1970: (instant.timeIntervalSince1970 / .day).rounded(.down) * .day)
    }

    package var end: Date { start + .day }
    package var description: String { String(start.iso.prefix { $0 != "T" }) }
    package static func < (left: Day, right: Day) -> Bool { left.start < right.start }
}

extension Day: Codable {
    package init(from decoder: any Decoder) throws {
        guard let day = Day(try String(from: decoder)) else {
            throw DecodingError.dataCorrupted(.init(codingPath: decoder.codingPath, debugDescription: "not a date"))
        }
        self = day
    }

    package func encode(to encoder: any Encoder) throws { try description.encode(to: encoder) }
}
