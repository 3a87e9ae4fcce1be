import Documents
import Model
import Support

/// The compiled XML and the resource table of an APK or an app bundle.
protocol CompiledResources {
    func xml(_ file: InputFile) throws(InputError) -> Element
    /// One value for each qualifier that the resource has.
    func values(of id: Int) throws(InputError) -> [String]
}

/// The platform goes by these ids, whatever the names have been changed to.
let manifestAttributes: [Int: String] = [
    0x0101_0527: "networkSecurityConfig", 0x0101_000f: "debuggable", 0x0101_021b: "versionCode",
    0x0101_021c: "versionName", 0x0101_020c: "minSdkVersion", 0x0101_0270: "targetSdkVersion",
]

/// An APK or an app bundle, followed from its manifest through its resource table.
struct AndroidPackage: AndroidResources {
    private static let deepestAlias: Int = 8
    private static let mostVariants: Int = 64

    private let archive: Archive
    private let resources: any CompiledResources
    private let prefix: String
    private let manifestPath: String

    /// Nil if the archive is neither.
    init?(_ archive: Archive) throws(InputError) {
        let isBundle = archive.has("base/manifest/AndroidManifest.xml")
        guard isBundle || archive.has("AndroidManifest.xml") else { return nil }
        self.archive = archive
        prefix = isBundle ? "base/" : ""
        manifestPath = isBundle ? "base/manifest/AndroidManifest.xml" : "AndroidManifest.xml"
        let isProto = isBundle || archive.has("resources.pb")
        let tablePath = prefix + (isProto ? "resources.pb" : "resources.arsc")
        let table = archive.has(tablePath) ? try archive.read(tablePath, limit: Limits.entryBytes) : nil
        resources = isProto ? try ProtoResources(table: table) : try BinaryResources(table: table)
    }

    /// Nil for a split, which leaves the config to its base.
    func contents() throws(InputError) -> AppContents? {
        let manifest = try resources.xml(try archive.read(manifestPath))
        guard manifest.attributes["split"] == nil else { return nil }
        let application = manifest.children(named: "application").first
        var contents = AppContents(id: manifest.attributes["package"])
        contents.versionCode = try resolve(manifest.attributes["versionCode"]).first
        contents.version = try resolve(manifest.attributes["versionName"] ?? manifest.attributes["versionCode"]).first
        let levels = manifest.children(named: "uses-sdk").first?.attributes ?? [:]
        var build = BuildTarget(.android)
        build.oldest = try resolve(levels["minSdkVersion"]).compactMap { Int($0) }.min().flatMap {
            Device(.android, level: $0)
        }
        build.targetLevel = try resolve(levels["targetSdkVersion"]).compactMap { Int($0) }.max()
        contents.builds = [build]
        contents.isDebuggable = try resolve(application?.attributes["debuggable"]).contains("true")
        if let reference = application?.attributes["networkSecurityConfig"] {
            let paths = try resolve(reference)
            guard !paths.isEmpty else {
                throw InputError(manifest.place, "names a network security config that the resource table lacks")
            }
            for path in paths {
                let root = try resources.xml(try archive.read(prefix + path))
                contents.sources.append(
                    try AndroidConfig.source(from: root, resources: self, isDebuggable: contents.isDebuggable))
            }
        }
        contents.sources += try DexPins.sources(in: archive)
        contents.sources = try PackageFiles(archive).notingFlutter(in: contents.sources)
        return contents
    }

    /// Follows aliases, of which a sound package has few.
    private func resolve(_ value: String?) throws(InputError) -> [String] {
        var values = [value].compactMap(\.self)
        for _ in 0..<AndroidPackage.deepestAlias {
            guard values.contains(where: { $0.hasPrefix("@") && Int($0.dropFirst()) != nil }) else { return values }
            guard values.count <= AndroidPackage.mostVariants else { break }
            values = try values.map { text throws(InputError) in
                try text.removingPrefix("@").flatMap { Int($0) }.map(resources.values) ?? [text]
            }.flatMap(\.self).distinct
        }
        throw InputError(file: archive.name, "has a resource that refers to itself, or has too many variants")
    }

    func file(_ reference: String) throws(InputError) -> InputFile? {
        guard let path = try resolve(reference).first, archive.has(prefix + path) else { return nil }
        return try archive.read(prefix + path)
    }

    /// A companion is found by name, which a package need not keep. A debuggable build is reported in any case.
    func debugCompanion() -> Element? { nil }
}
