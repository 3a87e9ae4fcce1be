import Documents
import Model
import SourceScan
import Support
import System
import Verdicts

/// What one file, package or source tree declares.
package struct AppContents: Sendable {
    package var id: String?
    package var version: String?
    var versionCode: String?
    /// What source files say of the app. They change from day to day, so this names a release only in a new config.
    package var stated: (id: String?, version: String?)
    package var isDebuggable: Bool = false
    package var sources: [PinSource]
    package var packages: [CompiledCode] = []
    package var builds: [BuildTarget] = []

    package init(id: String? = nil, version: String? = nil, sources: [PinSource] = []) {
        self.id = id
        self.version = version
        self.sources = sources
    }
}

/// Reads the pins out of whatever a path holds. Its kind is told by its content; only code goes by its name.
package struct SourceReader: Hashable {
    package let path: String
    /// For a bare network security config. A package says so itself.
    package var isDebuggable: Bool = false
    /// The Gradle flavour to read from a source tree.
    package var flavor: String?
    /// Paths to leave out: inside the tree or the package, or absolute.
    package var ignored: [String]

    package init(_ path: String, isDebuggable: Bool = false, flavor: String? = nil, ignored: [String] = []) {
        self.path = path
        self.ignored = ignored
        self.isDebuggable = isDebuggable
        self.flavor = flavor
    }

    /// There is at least one source. Files that have nothing to say are left out, unless no file has.
    package func read() throws(InputError) -> AppContents {
        var contents = try contents()
        for index in contents.packages.indices {
            contents.packages[index].ignored += ignored
            guard contents.packages[index].saved == nil else { continue }
            contents.sources += try UnreadPins.gaps(in: contents.packages[index], beside: contents.sources)
        }
        contents.sources.removeAll { source in
            [source.file, source.draft.nearby?.path].contains { $0.map(ignores) == true }
        }

        contents.builds = (contents.builds + contents.sources.compactMap(\.draft.build)).joined
        let relevant = contents.sources.filter {
            $0.constrainsAnything || !$0.problems.isEmpty || !$0.policies.isEmpty || $0.baseAnchors != nil
                || $0.draft.baseNeedsTransparency != nil
        }
        contents.sources =
            relevant.isEmpty
            ? [SourceDraft(file: path, client: contents.sources.first?.client ?? .generic).finish()] : relevant
        return contents
    }

    func ignores(_ file: String) -> Bool {
        guard !ignored.isEmpty else { return false }
        let names = [file.entryName ?? file.removingPrefix(path.joining("")) ?? file, Files.resolved(file)].compactMap(
            \.self)
        return ignored.contains { other in names.contains { $0.liesAt(other) } }
    }

    /// Every file that `read` may look at.
    package var paths: [String] {
        guard Files.isFolder(path) else {
            return [path] + (path.hasEnding(".xml") ? ResourceFolder(config: path).paths : [])
        }
        // `read` reports a folder that cannot be walked.
        do {
            return ApplePackageFormat.isPackage(path)
                ? try Files.walk(path) { _ in true }
                : try SourceTree.paths(under: path, ignoring: ignores)
        } catch { return [path] }
    }

    private func contents() throws(InputError) -> AppContents {
        func first(_ read: (any AppFormat.Type) throws(InputError) -> AppContents?, else cause: String)
            throws(InputError) -> AppContents
        {
            for format in appFormats {
                if let contents = try read(format) { return contents }
            }
            throw InputError(file: path == "-" ? "stdin" : path, cause)
        }
        if Files.isFolder(path) {
            return try first({ format throws(InputError) in try format.contents(ofFolder: self) }, else: "holds no app")
        }
        if Files.starts(path, with: "PK") {
            let archive = try Archive(path: path, size: Files.size(path))
            var contents = try first(
                { format throws(InputError) in try format.contents(of: archive) },
                else: "is an archive, but no IPA, APK, AAR, app bundle or set of split APKs")
            if contents.packages.isEmpty { contents.packages = [CompiledCode(package: path)] }
            contents.packages[0].versionCode = contents.versionCode
            return contents
        }
        let file = try Files.read(path)
        let context = FileContext(isDebuggable: isDebuggable, flavor: flavor)
        return try first(
            { format throws(InputError) in try format.contents(of: file, in: context) },
            else: "is not \(SourceReader.kinds)")
    }

    static let kinds: String = "an Info.plist, a network security config, an app package, source code or a key"
}
