import FoundationEssentials

extension Date {
    /// `2027-01-05T09:00:00Z`.
    package var iso: String { formatted(.iso8601) }
    package var day: Day { Day(of: self) }

    /// Reads an ISO 8601 date (00:00 UTC) or instant. An instant with no zone is in UTC.
    package init?(iso text: String) {
        guard let day = Day(text.prefix(10)) else { return nil }
        let rest = text.dropFirst(10).uppercased()
        if rest.isEmpty {
            self = day.start
            return
        }
        guard let match = rest.wholeMatch(of: /[T ](\d\d):(\d\d)(?::(\d\d)(?:\.\d+)?)?(?:Z|([+-])(\d\d):?(\d\d)?)?/)
        else { return nil }
        let fields = [match.1, match.2, match.3, match.5, match.6].map { Double($0 ?? "0") ?? .infinity }
        guard zip(fields, [24.0, 60, 61, 24, 60]).allSatisfy({ $0 < $1 }) else { return nil }
        let offset = (fields[3] * .hour + fields[4] * 60) * (match.4 == "-" ? -1 : 1)
        self = day.start + (fields[0] * .hour + fields[1] * 60 + fields[2] - offset)
    }
}

extension Double {
    package static let hour: Double = 3600
    package static let day: Double = 86_400

    /// Reads a span such as `90`, `1.5s`, `500ms`, `5m`, `12h` or `30d` as seconds, up to ten years.
    package init?(span text: String) {
        let digits = text.trimmed.prefix { $0.isNumber || $0 == "." }
        let units: [String: Double] = ["": 1, "ms": 0.001, "s": 1, "m": 60, "h": .hour, "d": .day]
        guard let number = Double(digits), let unit = units[text.trimmed.dropFirst(digits.count).trimmed.lowercased()],
            number * unit <= 3660 * .day
        else { return nil }
        self = number * unit
    }

    /// These seconds in the largest unit that suits: "12 days", "5 hours".
    package var spanInWords: String {
        let size = abs(self)
        if size >= 2 * .day { return counted(Int(size / .day), "day") }
        if size >= 2 * .hour { return counted(Int(size / .hour), "hour") }
        return size >= 120 ? counted(Int(size / 60), "minute") : counted(Int(size), "second")
    }
}
