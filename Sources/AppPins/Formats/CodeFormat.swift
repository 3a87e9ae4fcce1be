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
    ]

    static func signs(inTreeFile path: String) -> [String] {
        SourceTree.isCode(path) ? libraries.flatMap { $0.signs } : []
    }

    static func contents(of file: InputFile, in context: FileContext) throws(InputError) -> AppContents? {
        guard SourceTree.isCode(file.name) else { return nil }
        let reader = CodeReader(code: try Code(file), tree: context.tree ?? SourceTree(only: file.name))
        var sources: [PinSource] = []
        for library in libraries { sources += try library.sources(in: reader) }
        return AppContents(sources: sources)
    }
}
