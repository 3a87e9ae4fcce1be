import Documents
import OSSupport
import PKI
import PinCore

/// The files of a repository that go into a release build, and the constants that they share.
final class SourceTree {
    private static let skipped: Set<String> = [
        "build", "out", "dist", "target", "deriveddata", "node_modules", "pods", "carthage", "vendor", "third_party",
        "thirdparty", "test", "tests",
        "__tests__", "testdata", "fixtures", "debug",
    ]
    private static let shared: Set<String> = ["main", "release", "commonMain", "androidMain", "iosMain"]

    private let root: String
    private let flavor: String?
    private let paths: [String]
    private var parsed: [String: Code] = [:]
    private var mentions: [String: [InputFile]] = [:]
    private var budget: Int = 2_000_000

    init(root: String, flavor: String?) {
        (self.root, self.flavor) = (root, flavor)
        paths = Files.walk(root) { folder in
            let name = folder.fileName
            let isSourceSet = folder.folder.fileName == "src" && ["Test", "Debug"].contains(where: name.contains)
            let isOtherFlavor = flavor != nil && SourceTree.flavor(of: folder + "/").map { $0 != flavor } == true
            // Under a language's folder, these names are packages and not build output.
            let isPackage = ["/java/", "/kotlin/"].contains(where: folder.dropFirst(root.count).contains)
            return isPackage
                || !(name.hasPrefix(".") || name.hasSuffix("Tests") || SourceTree.skipped.contains(name.lowercased())
                    || isSourceSet || isOtherFlavor)
        }
    }

    /// A file that was given alone, with no other to look in.
    init(only path: String) { (root, flavor, paths) = (path, nil, [path]) }

    static func isCode(_ path: String) -> Bool {
        [".kt", ".java", ".swift", ".m", ".mm", ".h", ".js", ".jsx", ".ts", ".tsx", ".dart"].contains(
            where: path.hasSuffix)
    }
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

    func sources() throws(InputError) -> [PinSource] {
        var found: [(path: String, sources: [PinSource])] = []
        for path in paths where path.firstMatch(of: /(?i)debug[^\/]*\.(plist|xml)$|[._](test|spec)\.\w+$/) == nil {
            let isMarkup = path.hasSuffix(".plist") || (path.hasSuffix(".xml") && path.folder.fileName.hasPrefix("xml"))
            let isScript = [".sh", ".bash", ".conf"].contains(where: path.hasSuffix)
            guard isMarkup || isScript || SourceTree.isCode(path), Files.size(path) <= Limits.fileBytes else {
                continue
            }
            let file = try Files.read(path, mayBeEmpty: true)
            let text = (file.bytes.asUTF8 ?? file.bytes)[...]
            guard
                (isMarkup ? ["PinnedDomains", "<network-security-config"] : isScript ? ["sha256"] : CodeReader.signs)
                    .contains(where: { text.find($0) != nil })
            else { continue }
            let sources =
                isMarkup
                ? try SourceReader(path).markup(file)
                : isScript
                    ? try LooseForms.sources(in: file, isAlone: false) : try CodeReader(file, tree: self).sources()
            found.append((path, sources ?? []))
        }
        return found.grouped { $0.path.replacing(/src\/\w+\/(?=res\/)/, with: "") }.flatMap { same -> [PinSource] in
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

    private func files(mentioning name: String, where isWanted: (String) -> Bool) -> [InputFile] {
        paths.filter { isWanted($0) }.compactMap { try? Files.read($0) }.filter {
            $0.bytes[...].find(name) != nil
        }
    }

    func code(mentioning name: String) -> [Code] {
        mentions[name] = mentions[name] ?? files(mentioning: name, where: SourceTree.isCode)
        return mentions[name, default: []].compactMap { file in
            parsed[file.name] = parsed[file.name] ?? (try? Code(file))
            return parsed[file.name]
        }
    }

    /// A `buildConfigField` of the release build, if it has one literal value there.
    func buildField(_ name: String) -> Node? {
        var candidates: [(block: String, value: Node?)] = []
        for code in files(mentioning: name, where: { $0.contains(".gradle") }).compactMap({ try? Code($0) }) {
            for index in code.tokens.indices
            where code[index].kind == .string && code[index].text == name && code[index - 3].is("buildConfigField", "(")
            {
                let open = sequence(first: index) { code.parent[$0] }.first { code[$0].is("{") } ?? 0
                let literal =
                    code.expression(from: index + 2).count == 1
                    ? code[index + 2].text.wholeMatch(of: /\\?"([^"$\\]*)\\?"/)?.1 : nil
                candidates.append(
                    (
                        code[open - 1].is(")") ? code[open - 2].text : code[open - 1].text,
                        literal.map { Node(.text(String($0)), at: code.place(index)) }
                    ))
            }
        }
        let shipped = candidates.filter { $0.block != "debug" }
        let chosen =
            ["release", flavor].lazy.map { block in shipped.filter { $0.block == block } }.first { !$0.isEmpty }
            ?? shipped
        return Set(chosen.map(\.value?.text)).count == 1 ? chosen[0].value : nil
    }

    /// A string or string array in any `values` file, if it has one value.
    func resource(_ name: String) -> Node? {
        let roots = files(mentioning: name) { $0.hasSuffix(".xml") && $0.folder.fileName.hasPrefix("values") }
            .compactMap { try? XML.root(of: $0) }
        let elements = roots.flatMap(\.children).filter { $0.attributes["name"] == name }
        func node(_ element: Element) -> Node {
            let text = element.texts.joined().trimmed
            return Node(
                !element.children.isEmpty
                    ? .list(element.children.map(node)) : text.hasPrefix("@") ? .opaque : .text(text), at: element.place
            )
        }
        return Set(elements.map { ([$0] + $0.children).flatMap(\.texts) }).count == 1 ? node(elements[0]) : nil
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
