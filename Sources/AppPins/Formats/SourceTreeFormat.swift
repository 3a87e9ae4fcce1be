import Documents
import Model
import SourceScan
import Support
import System
import Verdicts

/// Any other folder: a repository.
enum SourceTreeFormat: AppFormat {
    static func contents(ofFolder reader: SourceReader) throws(InputError) -> AppContents? {
        let tree = try SourceTree(root: reader.path, flavor: reader.flavor, ignoring: reader.ignores)
        var contents = try tree.contents()
        let shipped = tree.paths.filter(SourceTree.isShipped)
        contents.packages += shipped.filter { $0.hasEnding(".aar") && Files.starts($0, with: "PK") }.map(
            CompiledCode.init)
        if case let manifests = shipped.filter({ $0.fileName == "AndroidManifest.xml" }), !manifests.isEmpty {
            try readAndroid(in: tree, manifests: manifests, into: &contents)
        }
        try readApple(in: tree, plists: shipped.filter { $0.fileName.hasSuffix("Info.plist") }, into: &contents)
        if contents.stated.version == nil,
            case let specs = shipped.filter({ $0.fileName == "pubspec.yaml" }).sorted(by: { $0.count < $1.count }),
            let path = specs.first(where: { Files.isFolder($0.folder.joining("android/app")) }) ?? specs.first
        {
            contents.stated.version = try Files.read(path).decoded.firstMatch(
                of: compiledOnce(/(?m)^version: *([\w.-]+)/)
            ).map {
                String($0.1)
            }
        }
        return contents
    }

    private static func readAndroid(in tree: SourceTree, manifests: [String], into contents: inout AppContents)
        throws(InputError)
    {
        let gradle = try GradleSettings(tree)
        let texts = try manifests.map { path throws(InputError) in
            SettingsFile.lines(of: try Files.read(path)).joined(separator: " ")
        }
        func attribute(_ name: String) -> String? {
            texts.lazy.filter { $0.contains("<application") }.compactMap { text in
                text.matches(of: compiledOnce(/([\w:]+)="([^"$@]+)"/)).first { $0.1 == name }.map { String($0.2) }
            }.first
        }
        var build = BuildTarget(.android)
        build.oldest = (gradle.minSdk ?? attribute("android:minSdkVersion").flatMap { Int($0) }).flatMap {
            Device(.android, level: $0)
        }
        build.targetLevel = gradle.targetSdk ?? attribute("android:targetSdkVersion").flatMap { Int($0) }
        contents.builds.append(build)
        contents.stated = (
            gradle.applicationID ?? attribute("package"), gradle.versionName ?? attribute("android:versionName")
        )
    }

    private static func readApple(in tree: SourceTree, plists: [String], into contents: inout AppContents)
        throws(InputError)
    {
        let xcode = try tree.xcodeSettings()
        guard xcode.isForPhones || plists.contains(where: { $0.fileName == "Info.plist" }) else { return }
        var build = BuildTarget(.ios)
        build.oldest = xcode.deploymentTarget.flatMap(InfoPlist.oldestDevice)
        contents.builds.append(build)
        let roots = plists.sorted { $0.count < $1.count }.compactMap(Files.readIfPossible).compactMap(
            InfoPlist.root(ifReadable:))
        let app = roots.first {
            $0["NSExtension"] == nil && $0["CFBundleIdentifier"] != nil && $0["CFBundlePackageType"]?.text != "FMWK"
        }
        let stated = app.map(InfoPlist.stated)
        contents.stated.id = contents.stated.id ?? stated?.id.flatMap(xcode.expanded) ?? xcode.bundleID
        contents.stated.version = contents.stated.version ?? stated?.version.flatMap(xcode.expanded) ?? xcode.version
    }
}
