import Loading
import System

/// Notices that the files which the catalog was read from have changed. Its work blocks.
struct CatalogWatch: Sendable {
    /// Files are read once they stand still, so that none is half written, or after this many seconds if they never do.
    private static let longestWait: Double = 10
    /// It rests this many times as long as it looked, so that a large tree takes little of the processor.
    private static let restFactor: Double = 10

    private let files: CatalogFiles
    private var accepted: Int?
    private var latest: Int?
    private var changingSince: Double?
    private var nextLook: Double = 0

    init(_ loaded: LoadedConfig) {
        files = loaded.catalogFiles
        accepted = loaded.signature
    }

    /// True once for each change.
    mutating func hasChanged() -> Bool {
        guard accepted != nil, case let started = steadySeconds(), started >= nextLook else { return false }
        let signature = files.signature
        nextLook = steadySeconds() + CatalogWatch.restFactor * (steadySeconds() - started)
        defer { latest = signature }
        changingSince = signature == accepted ? nil : changingSince ?? started
        guard let since = changingSince, signature == latest || started - since > CatalogWatch.longestWait else {
            return false
        }
        accepted = signature
        changingSince = nil
        return true
    }
}
