import Documents
import Support
import System
import Verdicts

/// A bundle of split APKs. Archives deeper inside are never opened, so none can lead back to itself.
enum SplitPackagesFormat: AppFormat {
    private static let mostPackages: Int = 64

    static func contents(of archive: Archive) throws(InputError) -> AppContents? {
        var whole: AppContents?
        var code: [PinSource] = []
        for entry in archive.entries.filter({ $0.hasSuffix(".apk") && !$0.fileName.contains("config.") }).prefix(
            mostPackages)
        {
            let inner = try Archive(try archive.read(entry, limit: Limits.entryBytes))
            if whole == nil, let base = try AndroidPackage(inner)?.contents() {
                whole = base
            } else {
                code += try DexPins.sources(in: inner)
            }
        }
        whole?.sources += code
        return whole
    }
}
