import Documents
import OSSupport
import PinCore

/// Reads the pins out of an app's file. Its kind is told by its content, not its name.
package enum SourceReader {
    /// One source for each client that the file configures; at least one.
    package static func read(_ path: String, isDebuggable: Bool = false) throws(InputError) -> [PinSource] {
        let file = try Files.read(path)
        if PropertyList.isBinary(file) { return try InfoPlist.sources(in: try PropertyList.binary(file)) }
        guard file.bytes.asText?.first(where: { !$0.isWhitespace }) == "<" else {
            throw InputError(file: file.name, "is not \(kinds)")
        }
        let root = try XML.root(of: file)
        if root.name == "plist" { return try InfoPlist.sources(in: try PropertyList.xml(root)) }
        guard AndroidConfig.recognises(root) else {
            throw InputError(root.place, "is XML with the root <\(root.name)>, not \(kinds)")
        }
        return [
            try AndroidConfig.source(from: root, resources: ResourceFolder(config: path), isDebuggable: isDebuggable)
        ]
    }

    private static let kinds: String = "an Info.plist, a TrustKit plist or a network security config"
}

extension String {
    /// Xcode fills in `$(NAME)` and `${NAME}` when it builds.
    var holdsBuildVariable: Bool { contains("$(") || contains("${") }
}
