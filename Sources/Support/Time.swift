import FoundationEssentials

extension Date {
    /// `2027-01-05T09:00:00Z`.
    package var iso: String { formatted(.iso8601) }
    package var day: Day { Day(of: self) }

    /// Reads an ISO 8601 date (00:00 UTC) or instant. An instant with no zone is in UTC.
    package init?(iso text: String) {
        guard let day = Day(text.prefix(10)) else { return nil }
        let rest = text.dropFirst(10).uppercased()
        guard let separator = rest.first else {
            self = day.start
            return
        }
        // Foundation wants the T, the seconds and the zone, which people leave out.
        let clock = rest.dropFirst().prefix { $0.isNumber || $0 == ":" || $0 == "." }
        let zone = rest.dropFirst(1 + clock.count)
        let whole = "1970-01-01T\(clock)\(clock.count == "00:00".count ? ":00" : "")\(zone.isEmpty ? "Z" : zone)"
        guard separator == "T" || separator == " ", clock.prefix(2) < "24", clock.dropFirst(3).prefix(2) < "60",
            clock.dropFirst(6).prefix(2) <= "60",
            let (end, time) = try? Date.ISO8601FormatStyle().consuming(
                whole, startingAt: whole.startIndex, in: whole.startIndex..<whole.endIndex),
            end == whole.endIndex
        else { return nil }
        self = day.start + time.timeIntervalSince1970.rounded(.down)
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
