import Model
import Support

extension AdoptionColumns {
    /// What a header must have, in words.
    var wanted: String {
        listed(
            [
                version.map { "the column \($0.quoted)" }
                    ?? "a column for the \(isBySystem ? "system" : "app")'s version",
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
    /// The column that names the system, beside that of its version.
    let system: Int?
    /// The column in which a store names the app.
    let app: Int?
    let isFromStore: Bool
    let isDateNamed: Bool

    /// Nil if the row is no header.
    init?(_ cells: [String], named: AdoptionColumns) {
        func plain(_ name: String) -> String { name.trimmed.lowercased().replacing("_", with: " ") }
        let names = cells.map(plain)
        func columns(_ name: String) -> [Int] { names.indices.filter { names[$0] == plain(name) } }
        let store = AdoptionHeader.stores.first { names.contains($0.mark) && names.contains($0.users) }
        let versions =
            named.version.map(columns)
            ?? (named.isBySystem ? AdoptionHeader.systemVersions(among: names) : AdoptionHeader.versions(among: names))
        users = ((named.users ?? store?.users).map(columns) ?? AdoptionHeader.users(among: names)).filter {
            !versions.contains($0)
        }
        date = named.date.map { columns($0).first } ?? names.firstIndex(where: ["date", "day", "report date"].contains)
        self.versions = versions
        system = names.indices.first {
            named.isBySystem && !versions.contains($0) && ["os", "platform", "operating system"].contains(names[$0])
        }
        app = store.flatMap { names.firstIndex(of: $0.mark) }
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

    /// A heading that names both a system and a version is the surest, and one that only says "device" the least.
    private static func systemVersions(among names: [String]) -> [Int] {
        let words = names.map { Set($0.split { !$0.isLetter }) }
        let others = names.indices.filter { !words[$0].contains("app") && !words[$0].contains("code") }
        let ofSystem = others.filter {
            !words[$0].isDisjoint(with: systemWords)
                && words[$0].isDisjoint(with: ["users", "devices", "installs", "share"])
        }
        let choices = [
            ofSystem.filter { !words[$0].isDisjoint(with: ["version", "level"]) },
            others.filter { names[$0] == "version" }, ofSystem, others.filter { names[$0] == "device" },
        ]
        return choices.first { !$0.isEmpty } ?? []
    }

    /// The most telling word comes first.
    private static func users(among names: [String]) -> [Int] {
        userWords.flatMap { word in
            names.indices.filter { names[$0].contains(word) && !otherWords.contains(where: names[$0].contains) }
        }.distinct
    }
}
