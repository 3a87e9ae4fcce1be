import Model
import PKI
import Support
import System
import Verdicts

/// The files of a repository that go into a release build, and the constants that they share.
final class SourceTree {
    private static let skipped: Set<String> = [
        "build", "out", "dist", "target", "deriveddata", "node_modules", "pods", "carthage", "vendor", "third_party",
        "thirdparty", "test", "tests",
        "__tests__", "testdata", "fixtures", "debug",
    ]
    private static let shared: Set<String> = ["main", "release", "commonMain", "androidMain", "iosMain"]

    let flavor: String?
    /// The files that are not empty.
    private let paths: [String]
    private var emptyPaths: [String] = []
    private var parsed: [String: Code] = [:]
    private var mentions: [String: [InputFile]] = [:]
    /// The first file that a lookup needed and could not read.
    private var unread: InputError?
    private var budget: Int = 2_000_000

    init(root: String, flavor: String?) throws(InputError) {
        self.flavor = flavor
        let all = try SourceTree.paths(under: root, flavor: flavor)
        paths = all.filter { Files.size($0) > 0 }
        emptyPaths = all.filter { Files.size($0) == 0 }
    }

    static func paths(under root: String, flavor: String?) throws(InputError) -> [String] {
        try Files.walk(root) { folder in
            let name = folder.fileName
            let isSourceSet = folder.folder.fileName == "src" && ["Test", "Debug"].contains(where: name.contains)
            let isOtherFlavor = flavor != nil && SourceTree.flavor(of: folder + "/").map { $0 != flavor } == true
            // Under a language's folder, these names are packages and not build output.
            let isPackage = ["/java/", "/kotlin/"].contains(where: folder.dropFirst(root.count).contains)
            return isPackage
                || !(name.hasPrefix(".") || name.hasPrefix("bazel-") || name.hasSuffix("Tests")
                    || SourceTree.skipped.contains(name.lowercased())
                    || isSourceSet || isOtherFlavor)
        }
    }

    /// A file that was given alone, with no other to look in.
    init(only path: String) {
        flavor = nil
        paths = [path]
    }

    static func isCode(_ path: String) -> Bool {
        [".kt", ".java", ".swift", ".m", ".mm", ".h", ".js", ".jsx", ".ts", ".tsx", ".dart"].contains(
            where: path.hasSuffix)
    }
    static func isScript(_ path: String) -> Bool { [".sh", ".bash", ".conf"].contains(where: path.hasSuffix) }

    static func isCertificate(_ path: String) -> Bool {
        [".cer", ".crt", ".der"].contains(where: path.lowercased().hasSuffix)
    }

    /// The flavour whose Gradle source set a path lies in.
    private static func flavor(of path: String) -> String? {
        guard let name = path.firstMatch(of: /(?:^|\/)src\/(\w+)\/(?:res|java|kotlin)\//)?.1,
            !shared.contains(String(name))
        else { return nil }
        return String(name).replacing(/Release$/, with: "")
    }

    private static func isShipped(_ path: String) -> Bool {
        path.firstMatch(of: /(?i)debug[^\/]*\.(plist|xml)$|[._](test|spec)\.\w+$/) == nil
    }

    func sources() throws(InputError) -> [PinSource] {
        var found: [(path: String, sources: [PinSource])] = []
        for path in paths where SourceTree.isShipped(path) {
            let formats = appFormats.filter { !$0.signs(inTreeFile: path).isEmpty }
            guard !formats.isEmpty,
                let file = try SourceTree.read(path, ifItHolds: formats.flatMap { $0.signs(inTreeFile: path) })
            else { continue }
            var contents: AppContents?
            for format in formats where contents == nil {
                contents = try format.contents(of: file, in: FileContext(tree: self))
            }
            found.append((path, try (contents?.sources ?? []).map(notingAnUnnamedConfig)))
        }
        if let unread { throw unread }
        let read = Set(found.map(\.path))
        let lost = try LostPinFiles.sources(among: (paths + emptyPaths).filter(SourceTree.isShipped), read: read)
        return lost
            + found.grouped { $0.path.replacing(/src\/\w+\/(?=res\/)/, with: "") }.flatMap { same -> [PinSource] in
                // A resource in a build type or a flavour replaces the one of that name in main.
                let chosen =
                    same.first { $0.path.contains("/release/") || $0.path.contains("Release/") } ?? same.first {
                        !$0.path.contains("src/main/")
                    } ?? same[0]
                guard flavor == nil, let name = SourceTree.flavor(of: chosen.path),
                    same.contains(where: { $0.sources.contains(where: \.constrainsAnything) })
                else { return chosen.sources }
                var draft = SourceDraft(file: chosen.path, client: .generic)
                draft.leaveOpen(
                    at: Place(chosen.path), "whether the flavour \(name) is the one that ships",
                    fix: "Name it with --flavor, or with `flavor` on the release.")
                return [draft.finish()]
            }
    }

    /// Bounds the work that one tree's expressions can cause. False once it is used up.
    func spend(_ work: Int) -> Bool {
        budget -= work
        return budget > 0
    }

    /// Nil if the file has none of `signs`. One that is too large to parse is still searched, since it may be passed
    /// over only if it has nothing to say.
    private static func read(_ path: String, ifItHolds signs: [String]) throws(InputError) -> InputFile? {
        let file = try Files.read(path, mayBeEmpty: true, limit: Limits.entryBytes)
        let text = file.searchable[...]
        guard signs.contains(where: { text.find($0) != nil }) else { return nil }
        guard file.bytes.count <= Limits.fileBytes else { throw InputError(file: path, overLimit: Limits.fileBytes) }
        return file
    }

    /// Android applies only the config that the manifest names. Its pins are judged all the same, since a build
    /// step may add the name.
    private func notingAnUnnamedConfig(_ source: PinSource) throws(InputError) -> PinSource {
        guard source.client == .android, source.constrainsAnything else { return source }
        let manifests = paths.filter { $0.fileName == "AndroidManifest.xml" }
        let name = "@xml/" + source.file.fileName.prefix { $0 != "." }
        let signs = [name + "\"", name + "'", "networkSecurityConfig=\"$"]
        for path in manifests where try SourceTree.read(path, ifItHolds: signs) != nil { return source }
        guard let manifest = manifests.first(where: { $0.contains("src/main/") }) ?? manifests.first else {
            return source
        }
        var draft = source.draft
        draft.problems.append(
            SourceProblem(
                .pinningBypassed, at: Place(manifest),
                "No manifest names \(source.file), so Android enforces none of its pins.",
                fix: "Add android:networkSecurityConfig=\"\(name)\" to <application>, or delete the file."))
        return draft.finish()
    }

    /// The files of one `kind` that hold `name`. Each question reads the tree once.
    func files(mentioning name: String, kind: String, where isOfKind: (String) -> Bool) -> [InputFile] {
        if let known = mentions["\(kind) \(name)"] { return known }
        let found = paths.filter(isOfKind).compactMap { path in
            do throws(InputError) { return try SourceTree.read(path, ifItHolds: [name]) } catch {
                unread = unread ?? error
                return nil
            }
        }
        mentions["\(kind) \(name)"] = found
        return found
    }

    func code(in file: InputFile) -> Code? {
        parsed[file.name] = parsed[file.name] ?? (try? Code(file))
        return parsed[file.name]
    }

    func code(mentioning name: String) -> [Code] {
        files(mentioning: name, kind: "code", where: SourceTree.isCode).compactMap(code(in:))
    }

    /// Only DER counts: the libraries pass over PEM.
    func bundledCertificates() throws(InputError) -> [(file: String, certificate: Certificate)] {
        try paths.filter(SourceTree.isCertificate).map { path throws(InputError) in
            let file = try Files.read(path)
            return file.bytes.first == 0x30 ? try KeyMaterial(file).certificates.prefix(1).map { (path, $0) } : []
        }
        .flatMap(\.self)
    }
}
