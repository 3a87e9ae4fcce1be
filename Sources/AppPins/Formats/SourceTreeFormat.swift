import Model
import SourceScan
import Support
import System

/// Any other folder: a repository.
enum SourceTreeFormat: AppFormat {
    private static let manifests: KeyValuePairs<String, Platform> = [
        "AndroidManifest.xml": .android, "Info.plist": .ios,
    ]

    static func contents(ofFolder reader: SourceReader) throws(InputError) -> AppContents? {
        let tree = try SourceTree(root: reader.path, flavor: reader.flavor, ignoring: reader.ignores)
        var contents = AppContents(sources: try tree.sources())
        contents.builds = manifests.filter { name, _ in
            tree.paths.contains { $0.fileName == name && SourceTree.isShipped($0) }
        }.map { BuildTarget($1) }
        return contents
    }
}
