import Documents
import Support
import System

typealias ShellCommand = (words: [String], place: Place)

/// The commands of the crontabs and units under some paths, and of the scripts that these run.
struct CommandFiles {
    /// How many levels of folders are listed at each place.
    private static let deepestSearch: Int = 2

    /// Those of the files that hold one of the words.
    private(set) var commands: [ShellCommand] = []
    /// Files and folders that could not be read.
    private(set) var skipped: [String] = []
    /// The first command that runs each script.
    private(set) var callers: [String: ShellCommand] = [:]

    /// The folder that stands for `/`.
    private let root: String
    private var byFile: [String: [ShellCommand]] = [:]
    private var scripts: Set<String> = []

    init(under places: [String], mentioning words: [String], root: String) {
        self.root = root
        for place in places { read(place, mentioning: words, depth: 0) }
    }

    func commands(at place: Place) -> [ShellCommand] { byFile[place.file]?.filter { $0.place == place } ?? [] }

    func isUnit(_ file: String) -> Bool { file.hasSuffix(".service") || file.folder.hasSuffix(".service.d") }

    /// The commands that may set something for `command`: those before it, or all of a unit and its drop-ins.
    func context(of command: ShellCommand) -> [ShellCommand] {
        let file = command.place.file
        guard isUnit(file) else { return Array((byFile[file] ?? []).prefix { $0 != command }) }
        let unit = file.hasSuffix(".service") ? file.fileName : String(file.folder.fileName.dropLast(".d".count))
        let main = byFile.keys.filter { file.hasSuffix(".service") ? $0 == file : $0.fileName == unit }.sorted().prefix(
            1)
        return (main + byFile.keys.filter { $0.folder.fileName == unit + ".d" }.sorted()).flatMap { byFile[$0] ?? [] }
    }

    private mutating func read(_ place: String, mentioning words: [String], depth: Int) {
        if Files.isDenied(place) {
            skipped.append(place)
        } else if Files.isFolder(place) {
            // cron passes over a package's or an editor's old copy.
            let isCrons = place.fileName.hasPrefix("cron.")
            for name in Files.namesIfListable(in: place)
            where depth < CommandFiles.deepestSearch && !(isCrons && (name.contains(".dpkg-") || name.hasSuffix("~"))) {
                read(place.joining(name), mentioning: words, depth: depth + 1)
            }
        } else if let text = text(of: place) {
            let fileCommands = CommandFiles.commands(in: text, file: place)
            let all = fileCommands.flatMap { [$0] + CommandFiles.shellArgument(of: $0) }
            byFile[place] = all
            if words.contains(where: { text.utf8.contains($0.utf8) }) { commands += all }
            for command in fileCommands {
                for (before, word) in zip([""] + command.words, command.words) {
                    let isForShell = ["sh", "bash", "dash"].contains(before.fileName)
                    readScript(named: word, by: command, isForShell: isForShell, mentioning: words)
                }
            }
        }
    }

    /// Nil for an empty file, a device or a compiled program, which hold no command. Any other that cannot be read is
    /// skipped.
    private mutating func text(of path: String) -> String? {
        guard Files.size(path) > 0, !Files.isCompiled(path) else { return nil }
        do { return try Files.read(path).text() } catch {
            skipped.append(path)
            return nil
        }
    }

    /// What follows the start of a here-document may be text and no command, so it shows no key reuse.
    private static func commands(in text: String, file: String) -> [ShellCommand] {
        let all = ShellText.commands(in: text, file: file)
        guard let start = all.firstIndex(where: \.words.startsHereDocument) else { return all }
        return all[...start]
            + all[(start + 1)...].map { command in
                (
                    command.words.map { $0.lowercased().contains(compiledOnce(/reuse.key/)) ? "$(here-document)" : $0 },
                    command.place
                )
            }
    }

    /// The commands in the argument of `sh -c`.
    private static func shellArgument(of command: ShellCommand) -> [ShellCommand] {
        zip(command.words, command.words.dropFirst()).filter { ["-c", "-lc", "-ec"].contains($0) && $1.contains(" ") }
            .flatMap { ShellText.commands(in: $1, file: command.place.file) }.map { ($0.words, command.place) }
    }

    /// A wrapper around a client. The clients that are shell scripts themselves are passed over.
    private mutating func readScript(
        named word: String, by caller: ShellCommand, isForShell: Bool, mentioning words: [String]
    ) {
        guard case let name = word.removingPrefix("ExecStart=") ?? word, name.hasPrefix("/"),
            !words.contains(name.fileName), !name.contains("/\(KeptFolder.name)/"), scripts.insert(name).inserted
        else { return }
        let path = Files.exists(root + name) ? root + name : name
        if Files.isDenied(path), isForShell || Files.isProgram(path) { skipped.append(path) }
        guard Files.starts(path, with: isForShell ? "" : "#!"), let text = text(of: path),
            isForShell || text.prefix(while: { !$0.isNewline }).contains("sh"),
            words.contains(where: { text.utf8.contains($0.utf8) })
        else { return }
        byFile[path] = CommandFiles.commands(in: text, file: path)
        commands += byFile[path] ?? []
        callers[path] = caller
    }
}
