import Model
import PKI
import Support
import System
import Verdicts

/// The files of a repository that go into a release build, and the constants that they share.
package final class SourceTree {
    private static let skipped: Set<String> = [
        "build", "deriveddata", "node_modules", "pods", "carthage", "vendor", "third_party", "thirdparty", "test",
        "tests",
        "__tests__", "testdata", "fixtures", "debug",
    ]
    /// With a capital, these are ordinary names for an app's own code.
    private static let skippedInLowerCase: Set<String> = ["out", "dist", "target"]
    private static let ambiguous: Set<String> = [
        "vendor", "third_party", "thirdparty", "target", "out", "dist", "build",
    ]
    private static let shared: Set<String> = ["main", "release"]

    /// Empty for a file that was given alone.
    package let root: String
    package let flavor: String?
    package private(set) var flavors: Flavors
    /// The files that are not empty.
    package private(set) var paths: [String]
    package private(set) var emptyPaths: [String] = []
    /// Files whose hashes only let in a chain that the system refuses, or go to a pinner that no client is given.
    package var filesThatRefuseNothing: Set<String> = []
    private var parsedFiles: [String: Code] = [:]
    private var mentions: [String: [InputFile]] = [:]
    private var codeByMention: [String: [Code]] = [:]
    private var texts: [String: [(file: InputFile, bytes: [UInt8])]] = [:]
    private var answers: [String: Bool] = [:]
    private var project: XcodeSettings?
    private var certificates: [(file: String, certificate: Certificate)]?
    /// The first file that a lookup needed and could not read.
    package private(set) var unread: InputError?
    private var budget: Int = 2_000_000

    package init(root: String, flavor: String?, ignoring ignores: (String) -> Bool) throws(InputError) {
        self.root = root
        self.flavor = flavor
        flavors = Flavors(named: flavor)
        let all = try SourceTree.paths(under: root, ignoring: ignores)
        paths = all.filter { Files.size($0) > 0 }
        emptyPaths = all.filter { Files.size($0) == 0 }
        let scripts = files(mentioning: "productFlavors", kind: "gradle") { $0.contains(".gradle") }.compactMap(
            code(in:))
        flavors = Flavors(named: flavor, scripts: scripts)
        func isOfOtherFlavor(_ path: String) -> Bool { SourceTree.flavor(of: path).map(flavors.mayShip) == false }
        emptyPaths.removeAll(where: isOfOtherFlavor)
        leaveOut(where: isOfOtherFlavor)
    }

    package static func paths(under root: String, ignoring ignores: (String) -> Bool)
        throws(InputError) -> [String]
    {
        try Files.walk(root) { folder in
            guard !ignores(folder) else { return false }
            let name = folder.fileName
            let isSourceSet = folder.folder.fileName == "src" && ["Test", "Debug"].contains(where: name.contains)

            // Under a language's folder, these names are packages and not build output.
            let isPackage = ["/java/", "/kotlin/"].contains(where: folder.dropFirst(root.count).contains)
            return isPackage || isIncluded(folder)
                || !(name.hasPrefix(".") || name.hasPrefix("bazel-") || name.hasSuffix("Tests")
                    || SourceTree.skipped.contains(name.lowercased()) || SourceTree.skippedInLowerCase.contains(name)
                    || isSourceSet)
        }
        .filter { !ignores($0) && !isMisnamed($0) }
    }

    /// It has the ending of code or of a config, and is none: what macOS keeps beside a file, or a video stream.
    private static func isMisnamed(_ path: String) -> Bool {
        if path.fileName.hasPrefix("._") { return true }
        guard path.hasEnding(".ts") else { return false }
        let (packetBytes, syncByte) = (188, UInt8(ascii: "G"))
        let head = Files.head(of: path, count: 4 * packetBytes)
        return head.contains(0) && stride(from: 0, to: head.count, by: packetBytes).allSatisfy { head[$0] == syncByte }
    }

    /// Whether the build takes in a folder whose name is also used for output or for other people's code: as a Gradle
    /// module, as a source set, or by a script's import.
    private static func isIncluded(_ folder: String) -> Bool {
        let name = folder.fileName
        guard ambiguous.contains(name.lowercased()) else { return false }
        if ["build.gradle", "build.gradle.kts"].contains(where: { Files.exists(folder.joining($0)) }) { return true }
        if folder.folder.fileName == "src",
            ["java", "kotlin", "res"].contains(where: { Files.isFolder(folder.joining($0)) })
        {
            return true
        }
        let importers = Files.namesIfListable(in: folder.folder).filter { Language(path: $0) == .script }
        return !["build", "dist", "out"].contains(name)
            && importers.contains { Files.readIfPossible(folder.folder.joining($0))?.mentions("./\(name)/") == true }
    }

    /// A file that was given alone, with no other to look in.
    package init(only path: String, flavor: String? = nil) {
        root = ""
        self.flavor = flavor
        flavors = Flavors(named: flavor)
        paths = [path]
    }

    package static func isCode(_ path: String) -> Bool { Language(path: path) != nil }
    package static func isScript(_ path: String) -> Bool { [".sh", ".bash", ".conf"].contains(where: path.hasEnding) }

    /// A React Native app's scripts in one file, which may be bytecode.
    package static func isPacked(_ path: String) -> Bool {
        [".bundle", ".jsbundle", ".hbc"].contains(where: path.hasEnding)
    }

    package static func isCertificate(_ path: String) -> Bool {
        [".cer", ".crt", ".der"].contains(where: path.hasEnding)
    }

    /// The flavour whose Gradle source set a path lies in.
    package static func flavor(of path: String) -> String? {
        let parts = path.utf8.split(separator: UInt8(ascii: "/"), omittingEmptySubsequences: false).map(Substring.init)
        guard
            let name = parts.indices.dropLast(3).first(where: {
                parts[$0] == "src" && ["res", "java", "kotlin"].contains(parts[$0 + 2])
            }).map({ parts[$0 + 1] }),
            !shared.contains(String(name)), !name.hasSuffix("Main")
        else { return nil }
        return String(name.hasSuffix("Release") ? name.dropLast("Release".count) : name)
    }

    package static func isShipped(_ path: String) -> Bool {
        let name = Array(path.fileName.lowercased().utf8)[...]
        guard let dot = name.lastIndex(of: UInt8(ascii: ".")) else { return true }
        let isMarkup = [".plist", ".xml"].contains { name[dot...].elementsEqual($0.utf8) }
        let isTest = [".test", "_test", ".spec", "_spec"].contains {
            name[..<dot].suffix($0.utf8.count).elementsEqual($0.utf8)
        }
        return !isTest && !(isMarkup && name.find("debug") != nil)
    }

    /// A script that a bundler has made, with the libraries in it.
    package static func isBuilt(_ code: Code) -> Bool {
        guard code.language == .script else { return false }
        let isMinified = code.tokens.count > 200 * max(1, code.tokens.last?.line ?? 0) && code.tokens.count > 2000
        return isMinified || code.mentions("__webpack_require__", "webpackJsonp")
            || code.file.firstMatch(
                of: compiledOnce(/[.-](min|bundle)\.js$|www\/build\/|assets\/(www|public)\/|App\/public\//))
                != nil
    }

    package var isOneFile: Bool { root.isEmpty }

    /// What the config calls a file of this tree.
    func relativePath(of path: String) -> String {
        isOneFile ? path.fileName : path.removingPrefix(root.joining("")) ?? path
    }

    /// From now on, no lookup sees these files.
    package func leaveOut(where isLeftOut: (String) -> Bool) {
        paths.removeAll(where: isLeftOut)
        (mentions, codeByMention) = ([:], [:])
        certificates = nil
        texts = texts.mapValues { $0.filter { !isLeftOut($0.file.name) } }
    }

    package func xcodeSettings() throws(InputError) -> XcodeSettings {
        let settings = if let project { project } else { try XcodeSettings(self) }
        project = settings
        return settings
    }

    /// Bounds the work that one tree's expressions can cause. False once it is used up.
    package func spend(_ work: Int) -> Bool {
        budget -= work
        return budget > 0
    }

    /// Nil if the file has none of `signs`. One that is too large to parse is still searched, since it may be passed
    /// over only if it has nothing to say.
    package static func read(_ path: String, ifItHolds signs: [String], orLiterals: Bool = false) throws(InputError)
        -> InputFile?
    {
        let file = try Files.read(path, mayBeEmpty: true, limit: Limits.entryBytes)
        let text = file.searchable[...]
        guard signs.contains(where: { text.find($0) != nil }) else {
            return orLiterals && file.bytes.count <= Limits.literalFileBytes
                && (PinLiteral.mayBeIn(text) || SettingsFile.isPlugInConfig(path)) ? file : nil
        }
        guard file.bytes.count <= Limits.fileBytes else { throw InputError(file: path, overLimit: Limits.fileBytes) }
        return file
    }

    /// The files of one `kind` that hold `name`. Each kind is read once.
    package func files(mentioning name: String, kind: String, where isOfKind: (String) -> Bool) -> [InputFile] {
        if let known = mentions["\(kind) \(name)"] { return known }
        let all =
            texts[kind]
            ?? paths.filter(isOfKind).compactMap { path in
                do throws(InputError) {
                    let file = try Files.read(path, mayBeEmpty: true, limit: Limits.entryBytes)
                    return (file, file.searchable)
                } catch {
                    unread = unread ?? error
                    return nil
                }
            }
        texts[kind] = all
        let found = all.filter { $0.bytes[...].find(name) != nil }.map(\.file)
        if let large = found.first(where: { $0.bytes.count > Limits.fileBytes }) {
            unread = unread ?? InputError(file: large.name, overLimit: Limits.fileBytes)
        }
        mentions["\(kind) \(name)"] = found.filter { $0.bytes.count <= Limits.fileBytes }
        return mentions["\(kind) \(name)"] ?? []
    }

    package func parsed(_ file: InputFile) throws(InputError) -> Code {
        if let known = parsedFiles[file.name] { return known }
        let code = try Code(file, flavor: flavor)
        parsedFiles[file.name] = code
        return code
    }

    /// What holds for the whole tree is worked out once, and not for each file.
    package func once(_ question: String, _ answer: () -> Bool) -> Bool {
        let found = answers[question] ?? answer()
        answers[question] = found
        return found
    }

    /// Nil for a file that is no text, which then counts as `unread`.
    package func code(in file: InputFile) -> Code? {
        do { return try parsed(file) } catch {
            unread = unread ?? error
            return nil
        }
    }
    /// Nil unless that file has been parsed.
    package func code(at path: String) -> Code? { parsedFiles[path] }

    package func code(mentioning name: String) -> [Code] {
        guard !isOneFile else { return parsedFiles.values.filter { $0.uses.keys.contains { $0.contains(name) } } }
        if let known = codeByMention[name] { return known }
        let found = files(mentioning: name, kind: "code", where: SourceTree.isCode).compactMap(code(in:))
        codeByMention[name] = found
        return found
    }

    /// Every certificate that the tree holds as a file, less general bundles of roots.
    package func certificateFiles() -> [(file: String, certificate: Certificate)] {
        if let certificates { return certificates }
        certificates = paths.filter {
            SourceTree.isCertificate($0) || $0.hasEnding(".pem")
                || $0.folder.fileName == "raw"
        }.flatMap { path -> [(file: String, certificate: Certificate)] in
            guard Files.size(path) <= Limits.literalFileBytes else { return [] }
            let found = Files.readIfPossible(path).flatMap { try? KeyMaterial($0) }?.certificates ?? []
            return found.count < Limits.fewestInBundle ? found.map { (path, $0) } : []
        }
        return certificates ?? []
    }

    /// Only DER counts: the libraries pass over PEM.
    package func bundledCertificates() throws(InputError) -> [(file: String, certificate: Certificate)] {
        try paths.filter(SourceTree.isCertificate).map { path throws(InputError) in
            let file = try Files.read(path)
            return file.bytes.first == 0x30 ? try KeyMaterial(file).certificates.prefix(1).map { (path, $0) } : []
        }
        .flatMap(\.self)
    }
}
