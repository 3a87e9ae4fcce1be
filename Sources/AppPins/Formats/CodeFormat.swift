import PKI
import SourceScan
import Support
import Verdicts

/// One way of pinning in code.
protocol PinningLibrary: SendableMetatype {
    /// A file with none of these does not use it.
    static var signs: [String] { get }
    static func sources(in reader: CodeReader) throws(InputError) -> [PinSource]
}

/// Source code. It is the only kind of file that is told by its name.
enum CodeFormat: AppFormat {
    /// Every library. A new one is a file and a line here.
    private static let libraries: [any PinningLibrary.Type] = [
        CordovaCode.self,
        OkHttpCode.self,
        TrustKitCode.self,
        ReactNativeCode.self,
        FlutterCode.self,
        BundledCertificatesCode.self,
        AppleTrustCode.self,
        TrustManagerCode.self,
        DotNetCode.self,
        DartCode.self,
        FirmwareCode.self,
        OwnRootsCode.self,
        OtherLibrariesCode.self,
    ]

    static func signs(inTreeFile path: String) -> [String] {
        SourceTree.isCode(path) ? libraries.flatMap { $0.signs } : []
    }

    static func contents(of file: InputFile, in context: FileContext) throws(InputError) -> AppContents? {
        guard SourceTree.isCode(file.name) else { return nil }
        let tree = context.tree ?? SourceTree(only: file.name, flavor: context.flavor)
        let reader = CodeReader(code: try tree.parsed(file), tree: tree)
        let text = file.searchable[...]
        var sources: [PinSource] = []
        for library in libraries where library.signs.contains(where: { text.find($0) != nil }) {
            sources += try library.sources(in: reader)
        }
        if sources.contains(where: \.constrainsAnything), !sources.contains(where: \.hasUnreadPinning),
            !reader.code.isBalanced
        {
            sources.append(
                reader.open(
                    .generic, at: Place(file.name), "what it pins for sure, since its brackets could not be paired"))
        }
        sources = Alternatives.settle(sources, in: reader.code)
        return AppContents(
            sources: context.tree == nil
                ? Accounting(tree: tree, literals: PinLiteral.all(in: reader.code, tree: tree)).addingGaps(to: sources)
                : sources)
    }
}
