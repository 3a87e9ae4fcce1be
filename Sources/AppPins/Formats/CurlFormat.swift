import Documents
import Model
import PinReading
import SourceScan
import Support
import System
import Verdicts

/// curl's `--pinnedpubkey` lists in a script. One with no host stands for every host only in a file given alone.
enum CurlFormat: AppFormat {
    static func signs(inTreeFile path: String) -> [String] { SourceTree.isScript(path) ? ["sha256"] : [] }

    static func contents(of file: InputFile, in context: FileContext) throws(InputError) -> AppContents? {
        guard file.mentions("sha256//") || file.mentions("--pinnedpubkey") else { return nil }
        return AppContents(sources: [curl(try file.text(), file: file.name, isAlone: context.tree == nil)])
    }

    /// `-k` may stand among short options that take no value.
    private static func turnsValidationOff(_ word: String) -> Bool {
        word == "--insecure" || word.wholeMatch(of: compiledOnce(/-[sSfLviIgNqO46#]*k.*/)) != nil
    }

    private static func curl(_ text: String, file: String, isAlone: Bool) -> PinSource {
        var draft = SourceDraft(file: file, client: .curl)
        let isBareList = text.trimmed.hasPrefix("sha256//")
        let commands =
            isBareList
            ? [(words: [text.trimmed], place: Place(file, line: 1))] : ShellText.commands(in: text, file: file)
        for (words, place) in commands {
            let spelt = words.compactMap { word in
                word.firstRange(of: "sha256//").map { String(word[$0.lowerBound...]) }
            }
            let lists = spelt.filter { $0.contains("=") || $0.contains("$") || isBareList }
            guard let list = words.values(of: "--pinnedpubkey").last ?? lists.first else { continue }
            let hosts = words.compactMap { $0.removingPrefix("https://")?.prefix { !"/?#".contains($0) } }.map {
                authority in
                // What comes before the last @ is a login.
                (try? TypedHost(String(authority)))?.host.name
                    ?? String(authority.split(separator: "@").last?.prefix { $0 != ":" } ?? "")
            }
            guard list.hasPrefix("sha256//"), !(hosts + [list]).contains(where: { $0.contains("$") }),
                isAlone || !hosts.isEmpty
            else {
                draft.leaveOpen(at: place, "which host or pins this curl command has")
                continue
            }
            draft.add(Client.curlPins(in: list), level: .leaf, hosts: hosts.isEmpty ? ["*"] : hosts, at: place) {
                $0.replacesValidation = words.contains(where: turnsValidationOff) ? true : nil
            }
        }
        return draft.finish()
    }
}
