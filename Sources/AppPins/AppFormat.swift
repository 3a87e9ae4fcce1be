import Documents
import SourceScan
import Support

/// One kind of file, package or folder that can hold an app's pins. Each reader gives nil for what is not its kind.
protocol AppFormat: SendableMetatype {
    static func contents(ofFolder reader: SourceReader) throws(InputError) -> AppContents?
    static func contents(of archive: Archive) throws(InputError) -> AppContents?
    static func contents(of file: InputFile, in context: FileContext) throws(InputError) -> AppContents?
    /// In a source tree, the file at `path` is read only if it holds one of these.
    static func signs(inTreeFile path: String) -> [String]
}

extension AppFormat {
    static func contents(ofFolder reader: SourceReader) throws(InputError) -> AppContents? { nil }
    static func contents(of archive: Archive) throws(InputError) -> AppContents? { nil }
    static func contents(of file: InputFile, in context: FileContext) throws(InputError) -> AppContents? { nil }
    static func signs(inTreeFile path: String) -> [String] { [] }
}

/// Where a file was found.
struct FileContext {
    /// Nil for a file that was given alone.
    var tree: SourceTree?
    var isDebuggable: Bool = false
    var flavor: String?
}

/// Every format, in the order in which they are tried. A new one is a file and a line here.
let appFormats: [any AppFormat.Type] = [
    AndroidLibraryFormat.self,
    AndroidPackageFormat.self,
    ApplePackageFormat.self,
    SplitPackagesFormat.self,
    SourceTreeFormat.self,
    SavedPinsFormat.self,
    CodeFormat.self,
    MarkupFormat.self,
    CurlFormat.self,
    HeaderFormat.self,
    SettingsFormat.self,
    KeyFormat.self,
]
