import Documents
import OSSupport
import PinCore

/// What one file, package or source tree declares.
package struct AppContents: Sendable {
    package var id: String?
    package var version: String?
    package var isDebuggable: Bool = false
    package var sources: [PinSource]

    package init(id: String? = nil, version: String? = nil, sources: [PinSource] = []) {
        (self.id, self.version, self.sources) = (id, version, sources)
    }
}

/// Reads the pins out of whatever a path holds. Its kind is told by its content; only code goes by its name.
package struct SourceReader: Hashable {
    package let path: String
    /// For a bare network security config. A package says so itself.
    package var isDebuggable: Bool = false
    /// The Gradle flavour to read from a source tree.
    package var flavor: String?

    package init(_ path: String, isDebuggable: Bool = false, flavor: String? = nil) {
        (self.path, self.isDebuggable, self.flavor) = (path, isDebuggable, flavor)
    }

    /// There is at least one source. Files that have nothing to say are left out, unless no file has.
    package func read() throws(InputError) -> AppContents {
        var contents =
            Files.isFolder(path)
            ? try folder()
            : Files.starts(path, with: "PK") ? try package(try Archive(path: path, size: Files.size(path))) : try file()
        let telling = contents.sources.filter {
            $0.constrainsAnything || !$0.problems.isEmpty || !$0.policies.isEmpty || $0.baseAnchors != nil
        }
        contents.sources =
            telling.isEmpty
            ? [SourceDraft(file: path, client: contents.sources.first?.client ?? .generic).finish()] : telling
        return contents
    }

    private func folder() throws(InputError) -> AppContents {
        guard path.fileName.hasSuffix(".app") || path.fileName.hasSuffix(".xcarchive") else {
            return AppContents(sources: try SourceTree(root: path, flavor: flavor).sources())
        }
        let contents = try ApplePackage.contents(name: path, paths: try Files.walk(path) { _ in true }) {
            file throws(InputError) in try Files.read(file)
        }
        guard let contents else { throw InputError(file: path, "holds no app with an Info.plist") }
        return contents
    }

    private func package(_ archive: Archive) throws(InputError) -> AppContents {
        if let android = try AndroidPackage(archive) {
            guard let contents = try android.contents() else {
                throw InputError(file: path, "is a split APK; give the base APK or the whole bundle")
            }
            return contents
        }
        if let apple = try ApplePackage.contents(
            name: path, paths: archive.entries, read: { entry throws(InputError) in try archive.read(entry) })
        {
            return apple
        }
        // A bundle of split APKs. Archives deeper inside are never opened, so none can lead back to itself.
        var whole: AppContents?
        var code: [PinSource] = []
        for entry in archive.entries.filter({ $0.hasSuffix(".apk") && !$0.fileName.contains("config.") }).prefix(64) {
            let inner = try Archive(try archive.read(entry, limit: Limits.entryBytes))
            if whole == nil, let base = try AndroidPackage(inner)?.contents() {
                whole = base
            } else {
                code += try dexSources(in: inner)
            }
        }
        guard var whole else {
            throw InputError(file: path, "is an archive, but no IPA, APK, app bundle or set of split APKs")
        }
        whole.sources += code
        return whole
    }

    private func file() throws(InputError) -> AppContents {
        let file = try Files.read(path)
        if let saved = try SavedPins(file) { return try saved.soleBuild() }
        if SourceTree.isCode(path) {
            return AppContents(sources: try CodeReader(file, tree: SourceTree(only: path)).sources())
        }
        if let sources = try markup(file) { return AppContents(sources: sources) }
        if let sources = try LooseForms.sources(in: file, isAlone: true) { return AppContents(sources: sources) }
        throw InputError(file: file.name, "is not \(SourceReader.kinds)")
    }

    /// Nil if the file is neither XML nor a binary property list.
    func markup(_ file: InputFile) throws(InputError) -> [PinSource]? {
        if PropertyList.isBinary(file) { return try InfoPlist.sources(in: try PropertyList.binary(file)) }
        guard file.bytes.asText?.first(where: { !$0.isWhitespace }) == "<" else { return nil }
        let root = try XML.root(of: file)
        if root.name == "plist" { return try InfoPlist.sources(in: try PropertyList.xml(root)) }
        guard AndroidConfig.recognises(root) else {
            throw InputError(root.place, "is XML with the root <\(root.name)>, not \(SourceReader.kinds)")
        }
        return [
            try AndroidConfig.source(from: root, resources: ResourceFolder(config: path), isDebuggable: isDebuggable)
        ]
    }

    private static let kinds: String = "an Info.plist, a network security config, an app package, source code or a key"
}
