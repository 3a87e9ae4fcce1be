import Documents
import Model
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
            $0.hasSuffix(".apk") && !$0.fileName.contains(compiledOnce(/(^|^split_|\.)config\.[^.]+\.apk$/))
        }
        for (position, entry) in splits.enumerated() {
            let file = try archive.read(entry, limit: Limits.entryBytes)
            bytes += file.bytes.count
            guard position < mostPackages, bytes <= mostBytes else {
                throw InputError(
                    file: file.name, "is past the limit of \(mostPackages) split APKs or \(mostBytes >> 30) GiB in all")
            }
            let inner = try Archive(file)
            guard let base = try AndroidPackage(inner)?.contents() else {
                code += try DexPins.sources(in: inner)
                continue
            }
            // A bundle may have a base for each range of devices. Most repeat the first.
            let known = (whole?.sources ?? []).map(\.essentials)
            if whole == nil {
                whole = base
            } else {
                whole?.sources += base.sources.filter { !known.contains($0.essentials) }
            }
        }
        whole?.sources += code
        return whole
    }
}

extension PinSource {
    /// What it asks of a chain, less the places where it says so.
    fileprivate var essentials: [String] {
        let rules = policies.map {
            "\($0.pattern) \($0.pins.map(\.pin)) \(String(describing: $0.expires)) \($0.enforcement) \($0.anchors != nil)"
        }
        let anchors = statedAnchors.map {
            "\($0.trustsDevice) \($0.deviceOverridesPins) \($0.bundled.map { "\($0.fingerprint) \($1)" }.sorted())"
        }
        return ["\(client)"] + rules + anchors + problems.map(\.message)
    }
}
