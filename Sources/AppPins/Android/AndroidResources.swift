import Documents
import Support
import System

/// Where a network security config finds what it refers to.
protocol AndroidResources {
    /// The file behind a reference such as `@raw/ca`, if it is there.
    func file(_ reference: String) throws(InputError) -> InputFile?
    /// The root of the config's `_debug` companion, if it has one.
    func debugCompanion() throws(InputError) -> Element?
}

/// The `res` folder of a source tree, found from the config's own path.
struct ResourceFolder: AndroidResources {
    let config: String

    private var folder: String { config.folder.joining("../raw") }
    private var companion: String { config.folder.joining(config.fileStem + "_debug.xml") }
    /// Every file that the config could refer to.
    var paths: [String] { Files.namesIfListable(in: folder).map(folder.joining) + [companion] }

    func file(_ reference: String) throws(InputError) -> InputFile? {
        guard let name = reference.removingPrefix("@raw/") else { return nil }
        guard let match = try Files.names(in: folder).first(where: { $0.fileStem == name }) else {
            return nil
        }
        return try Files.read(folder.joining(match))
    }

    func debugCompanion() throws(InputError) -> Element? {
        Files.exists(companion) ? try XML.root(of: try Files.read(companion)) : nil
    }
}

extension Element {
    /// A flag as aapt2 compiles it. Any other spelling leaves the default.
    func flag(_ name: String, default otherwise: Bool = false) -> Bool {
        guard let text = attributes[name]?.trimmed else { return otherwise }
        if ["true", "TRUE", "True"].contains(text) { return true }
        if ["false", "FALSE", "False"].contains(text) { return false }
        return (text.removingPrefix("0x").flatMap { Int($0, radix: 16) } ?? Int(text)).map { $0 != 0 } ?? otherwise
    }
}
