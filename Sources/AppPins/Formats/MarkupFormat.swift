import Documents
import SourceScan
import Support
import System

/// A property list, or a network security config.
enum MarkupFormat: AppFormat {
    static func signs(inTreeFile path: String) -> [String] {
        let isMarkup = path.hasEnding(".plist") || (path.hasEnding(".xml") && path.folder.fileName.hasPrefix("xml"))
        return isMarkup ? ["PinnedDomains", "<network-security-config"] : []
    }

    static func contents(of file: InputFile, in context: FileContext) throws(InputError) -> AppContents? {
        if PropertyList.isBinary(file) { return try contents(ofPlist: try PropertyList.binary(file)) }
        guard file.opens(with: "<") else { return nil }
        let root = try XML.root(of: file)
        if root.name == "plist" {
            let plist = try PropertyList.xml(root)
            return try contents(ofPlist: try context.tree?.xcodeSettings().filling(plist) ?? plist)
        }
        guard AndroidConfig.recognises(root) else {
            if let settings = try SettingsFormat.contents(of: file, in: context) { return settings }
            throw InputError(root.place, "is XML with the root <\(root.name)>, not \(SourceReader.kinds)")
        }
        let resources = ResourceFolder(config: file.name)
        return AppContents(sources: [
            try AndroidConfig.source(from: root, resources: resources, isDebuggable: context.isDebuggable)
        ])
    }

    private static func contents(ofPlist root: Node) throws(InputError) -> AppContents {
        func literal(_ text: String?) -> String? { text?.contains("$") == false ? text : nil }
        var contents = AppContents(sources: try InfoPlist.sources(in: root))
        let stated = InfoPlist.stated(in: root)
        contents.stated = (literal(stated.id), literal(stated.version))
        return contents
    }
}
