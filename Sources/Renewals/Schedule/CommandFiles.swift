import Documents
import Support
import System

/// The lines of the crontabs, units or server configs under some paths.
struct CommandFiles {
    /// How many levels of folders are listed at each place.
    private static let deepestSearch: Int = 2

    private(set) var commands: [Machine.Command] = []
    /// Files and folders that this user may not read.
    private(set) var skipped: [String] = []

    /// Set if the scripts that the commands run are read too: the folder that stands for `/`.
    private let root: String?
    private var scripts: Set<String> = []

    /// Only the commands of files that hold one of `words` are kept.
    init(under places: [String], mentioning words: [String], scriptsUnder root: String? = nil) {
        self.root = root
        for place in places { read(place, mentioning: words, depth: 0) }
    }

    private mutating func read(_ place: String, mentioning words: [String], depth: Int) {
        if Files.isDenied(place) {
            skipped.append(place)
        } else if Files.isFolder(place) {
            // cron passes over a package's or an editor's old copy.
            let isCrons = place.fileName.hasPrefix("cron.")
            for name in Files.names(in: place)
            where depth < CommandFiles.deepestSearch && !(isCrons && (name.contains(".dpkg-") || name.hasSuffix("~"))) {
                read(place.joining(name), mentioning: words, depth: depth + 1)
            }
        } else if let text = try? Files.read(place).text() {
            let isWanted = words.contains { text.utf8.contains($0.utf8) }
            guard isWanted || root != nil else { return }
            let own = CommandFiles.commands(in: text, file: place)
            if isWanted { commands += own + (root == nil ? [] : own.flatMap(CommandFiles.shellArgument)) }
            for command in own {
                for (before, word) in zip([""] + command.words, command.words) {
                    readScript(
                        named: word, isForShell: ["sh", "bash", "dash"].contains(before.fileName), mentioning: words)
                }
            }
        }
    }

    /// What follows the start of a here-document may be text and no command, so it shows no key reuse.
    private static func commands(in text: String, file: String) -> [Machine.Command] {
        let all = ShellText.commands(in: text, file: file)
        guard let start = all.firstIndex(where: \.words.startsHereDocument) else { return all }
        return all[...start]
            + all[(start + 1)...].map { command in
                (command.words.map { $0.lowercased().contains(/reuse.key/) ? "$(here-document)" : $0 }, command.place)
            }
    }

    /// The commands in the argument of `sh -c`.
    private static func shellArgument(of command: Machine.Command) -> [Machine.Command] {
        zip(command.words, command.words.dropFirst()).filter { ["-c", "-lc", "-ec"].contains($0) && $1.contains(" ") }
            .flatMap { ShellText.commands(in: $1, file: command.place.file) }.map { ($0.words, command.place) }
    }

    /// A wrapper around a client. The clients that are shell scripts themselves are passed over.
    private mutating func readScript(named word: String, isForShell: Bool, mentioning words: [String]) {
        guard let root, case let name = word.removingPrefix("ExecStart=") ?? word, name.hasPrefix("/"),
            !words.contains(name.fileName), scripts.insert(name).inserted
        else { return }
        let path = Files.exists(root + name) ? root + name : name
        if Files.isDenied(path), isForShell || Files.isProgram(path) { skipped.append(path) }
        guard Files.starts(path, with: isForShell ? "" : "#!"), let text = try? Files.read(path).text(),
            isForShell || text.prefix(while: { !$0.isNewline }).contains("sh"),
            words.contains(where: { text.utf8.contains($0.utf8) })
        else { return }
        commands += CommandFiles.commands(in: text, file: path)
    }
}
