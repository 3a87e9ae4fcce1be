import Model
import PinReading
import SourceScan
import Support
import Verdicts

/// HPKP headers in a server's config. They stand for every host only in a file given alone.
enum HeaderFormat: AppFormat {
    static func signs(inTreeFile path: String) -> [String] { SourceTree.isScript(path) ? ["sha256"] : [] }

    static func contents(of file: InputFile, in context: FileContext) throws(InputError) -> AppContents? {
        guard String(decoding: file.searchable, as: UTF8.self).lowercased().contains("pin-sha256=") else { return nil }
        return AppContents(sources: [headers(try file.text(), file: file.name, isAlone: context.tree == nil)])
    }

    private static func headers(_ text: String, file: String, isAlone: Bool) -> PinSource {
        var draft = SourceDraft(file: file, client: .generic)
        for (index, line) in text.lines.enumerated() where !line.trimmed.hasPrefix("#") {
            let pins = line.matches(of: compiledOnce(/(?i)pin-sha256=\\?"([^"\\]*)/)).map { String($0.1) }
            guard !pins.isEmpty, line.firstMatch(of: compiledOnce(/(?i)max-age=0\b/)) == nil else { continue }
            let place = Place(file, line: index + 1)
            guard isAlone else {
                draft.leaveOpen(at: place, "which host sends this header")
                continue
            }
            draft.add(pins, hosts: ["*"], at: place) {
                $0.enforcement = line.lowercased().contains("report-only") ? .reportOnly : .enforced
            }
        }
        return draft.finish()
    }
}
