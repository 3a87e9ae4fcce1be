import Support

/// The columns that the config names. The others are told by their headings.
package struct AdoptionColumns: Sendable {
    package var version: String?
    package var users: String?
    package var date: String?

    package init() {}

    /// What a header must have, in words.
    var wanted: String {
        listed(
            [
                version.map { "the column \($0.quoted)" } ?? "a column for the app's version",
                users.map { "the column \($0.quoted)" } ?? "one for its users",
            ]
                + [date.map { "the column \($0.quoted)" }].compactMap(\.self))
    }
}

/// Which columns of a row could hold the versions, the users and the date.
struct AdoptionHeader {
    /// A column that only a store's report has, and that report's column of users: Play Console, App Store Connect.
    private static let stores: [(mark: String, users: String)] = [
        ("package name", "active device installs"), ("app apple identifier", "unique devices"),
    ]
    private static let userWords: [String] = ["user", "device", "install", "share", "percent", "count"]
    /// These count events, or users who have left, or only some of the users.
    private static let otherWords: [String] = [
        "version", "new", "crash", "uninstall", "upgrade", "event", "daily device install", "user install",
    ]
    private static let systemWords: Set<Substring> = ["os", "platform", "android", "ios", "sdk", "api", "system"]

    /// Neither is empty.
    let versions: [Int]
    let users: [Int]
    let date: Int?
    let isFromStore: Bool
    let isDateNamed: Bool

    /// Nil if the row is no header.
    init?(_ cells: [String], named: AdoptionColumns) {
        func plain(_ name: String) -> String { name.trimmed.lowercased().replacing("_", with: " ") }
        let names = cells.map(plain)
        func columns(_ name: String) -> [Int] { names.indices.filter { names[$0] == plain(name) } }
        let store = AdoptionHeader.stores.first { names.contains($0.mark) && names.contains($0.users) }
        let versions = named.version.map(columns) ?? AdoptionHeader.versions(among: names)
        users = ((named.users ?? store?.users).map(columns) ?? AdoptionHeader.users(among: names)).filter {
            !versions.contains($0)
        }
        date = named.date.map { columns($0).first } ?? names.firstIndex(where: ["date", "day", "report date"].contains)
        self.versions = versions
        isFromStore = store != nil
        isDateNamed = named.date != nil
        guard !versions.isEmpty, !users.isEmpty, date != nil || !isDateNamed else { return nil }
    }

    /// A version's name goes before its code.
    private static func versions(among names: [String]) -> [Int] {
        let all = names.indices.filter { column in
            let words = names[column].split { !$0.isLetter }
            return (names[column].contains("version") || names[column].contains("release"))
                && Set(words).isDisjoint(with: ["date", "released"])
                && (words.contains("app") || systemWords.isDisjoint(with: words))
        }
        let shown = all.filter { !names[$0].contains("code") }
        return shown.isEmpty ? all : shown
    }

    /// The most telling word comes first.
    private static func users(among names: [String]) -> [Int] {
        userWords.flatMap { word in
            names.indices.filter { names[$0].contains(word) && !otherWords.contains(where: names[$0].contains) }
        }.distinct
    }
}
