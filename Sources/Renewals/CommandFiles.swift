import Documents
import Support
import System

/// The lines of the crontabs, units or server configs under some paths.
struct CommandFiles {
    private(set) var commands: [Machine.Command] = []
    /// Files and folders that this user may not read.
    private(set) var skipped: [String] = []

    /// Only files that hold one of `words` are split into commands.
    init(under places: [String], mentioning words: [String]) {
        for place in places { read(place, mentioning: words, depth: 0) }
    }

    private mutating func read(_ place: String, mentioning words: [String], depth: Int) {
        if Files.isDenied(place) {
            skipped.append(place)
        } else if Files.isFolder(place) {
            for name in Files.names(in: place) where depth < 2 {
                read(place.joining(name), mentioning: words, depth: depth + 1)
            }
        } else if let text = try? Files.read(place).text(), words.contains(where: { text.utf8.contains($0.utf8) }) {
            commands += ShellText.commands(in: text, file: place)
        }
    }
}
