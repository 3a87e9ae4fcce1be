/// The languages whose code is read, by the ending of a file's name.
package enum Language {
    case kotlin, java, swift, objectiveC, c, cSharp, dart, script

    private static let endings: [String: Language] = [
        "kt": .kotlin, "java": .java, "swift": .swift, "m": .objectiveC, "mm": .objectiveC, "h": .c, "hpp": .c, "c": .c,
        "cc": .c, "cpp": .c, "ino": .c, "cs": .cSharp, "dart": .dart, "js": .script, "jsx": .script, "mjs": .script,
        "cjs": .script, "ts": .script, "tsx": .script, "vue": .script, "html": .script,
    ]

    package init?(path: String) {
        guard let dot = path.lastIndex(of: "."), let language = Language.endings[path[dot...].dropFirst().lowercased()]
        else {
            return nil
        }
        self = language
    }

    /// `"a" "b"` is one string.
    var joinsAdjacentStrings: Bool { [.c, .objectiveC, .dart].contains(self) }
    var nestsComments: Bool { [.kotlin, .swift, .dart].contains(self) }
    /// A function's definition starts with a keyword.
    var marksFunctions: Bool { self == .kotlin || self == .swift }
}
