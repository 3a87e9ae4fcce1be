import Documents
import Support
import System
import Verdicts

/// A bundle of split APKs. Archives deeper inside are never opened, so none can lead back to itself.
enum SplitPackagesFormat: AppFormat {
    private static let mostPackages: Int = 4096
    private static let mostBytes: Int = 64 * Limits.entryBytes

    static func contents(of archive: Archive) throws(InputError) -> AppContents? {
        var whole: AppContents?
        var code: [PinSource] = []
        var bytes = 0
        // A configuration split holds no code.
        let splits = archive.entries.filter {
            $0.hasSuffix(".apk") && !$0.fileName.contains(/(^|^split_|\.)config\.[^.]+\.apk$/)
        }
        for (position, entry) in splits.enumerated() {
            let file = try archive.read(entry, limit: Limits.entryBytes)
            bytes += file.bytes.count
            guard position < mostPackages, bytes <= mostBytes else {
                throw InputError(
                    file: file.name, "is past the limit of \(mostPackages) split APKs or \(mostBytes >> 30) GiB in all")
            }
            let inner = try Archive(file)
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
