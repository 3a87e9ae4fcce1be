import SourceScan
import Support
import System

/// A file of settings, given alone. In a tree, such files are read once it is known which pins the code explains.
enum SettingsFormat: AppFormat {
    private static let endings: [String] = [
        ".json", ".properties", ".xcconfig", ".gradle", ".gradle.kts", ".env", ".plist", ".resx", ".yaml", ".yml",
        ".go", ".rs", ".py",
    ]

    static func isSettings(_ path: String) -> Bool {
        let name = path.fileName.lowercased()
        return endings.contains(where: name.hasSuffix) || name.hasPrefix(".env") || name == "config.xml"
            || (name.hasSuffix(".xml") && path.folder.fileName.hasPrefix("values"))
    }

    static func contents(of file: InputFile, in context: FileContext) throws(InputError) -> AppContents? {
        guard isSettings(file.name) || file.opens(with: "{") || file.mentions("<resources") else { return nil }
        let settings = SettingsFile(file)
        let tree = SourceTree(only: file.name)
        let sources = Accounting(tree: tree, literals: settings.literals).addingGaps(
            to: [settings.source].compactMap(\.self))
        return sources.isEmpty ? nil : AppContents(sources: sources)
    }
}
