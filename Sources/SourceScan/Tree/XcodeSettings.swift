import Documents
import Support
import System

/// What an iOS app's project says of its release build.
package struct XcodeSettings {
    private typealias Values = [String: String]

    private static let targetKey: String = "IPHONEOS_DEPLOYMENT_TARGET"
    private static let idKey: String = "PRODUCT_BUNDLE_IDENTIFIER"
    /// Only the targets of tests and frameworks have these.
    private static let keysOfOtherTargets: [String] = ["TEST_HOST", "TEST_TARGET_NAME", "DYLIB_CURRENT_VERSION"]
    private static let deepestReference: Int = 4

    /// Those that win come first: the app's target, its .xcconfig files, the project, and the files of other tools.
    private var layers: [Values] = []
    /// Those of every configuration that may be the release.
    private var candidates: [Values] = []
    /// It has a project that builds an app for iOS.
    package private(set) var isForPhones: Bool = false

    /// The names of the .xcconfig files and property lists that only other configurations use.
    package private(set) var filesOfOtherBuilds: Set<String> = []

    package init(_ tree: SourceTree) throws(InputError) {
        func lines(ofFiles isWanted: (String) -> Bool) throws(InputError) -> [[String]] {
            try tree.paths.filter { isWanted($0) && tree.isOfRelease($0) }.map { path throws(InputError) in
                SettingsFile.lines(of: try Files.read(path, mayBeEmpty: true, limit: Limits.entryBytes))
            }
        }
        let all = try lines { $0.fileName == "project.pbxproj" }.map(XcodeSettings.configurations)
        let released = all.flatMap(XcodeSettings.released)
        let named = all.joined().filter { $0["name"]?.lowercased() == tree.flavor?.lowercased() ?? "" }
        let namedLikeRelease = all.joined().filter { Flavors.mentionsRelease($0["name", default: ""]) }
        let mayShip = (released + namedLikeRelease).filter {
            !tree.flavors.mentionsOtherBuild($0["name", default: ""])
        }
        let shipped = [named, mayShip].first { !$0.isEmpty } ?? released
        let allFiles = Set(all.joined().flatMap(XcodeSettings.files))
        func filesUnused(by chosen: [Values]) -> Set<String> {
            allFiles.subtracting(chosen.flatMap(XcodeSettings.files))
        }
        filesOfOtherBuilds = filesUnused(by: shipped)
        let builds = try released.map { build throws(InputError) in
            let own = XcodeSettings.files(of: build)
            return try lines { $0.hasEnding(".xcconfig") && own.contains($0.fileName) }.reduce(
                build
            ) { $0.merging(XcodeSettings.values(in: $1)) { own, _ in own } }
        }
        // An extension's id begins with its app's.
        let app = builds.filter { build in
            build[XcodeSettings.idKey] != nil && !XcodeSettings.keysOfOtherTargets.contains { build[$0] != nil }
        }.min { $0[XcodeSettings.idKey]?.count ?? 0 < $1[XcodeSettings.idKey]?.count ?? 0 }
        let unreleased = filesUnused(by: released)
        let configs = try lines {
            $0.hasEnding(".xcconfig") && !unreleased.contains($0.fileName)
        }.map(XcodeSettings.values)
        let others = try lines { ["Podfile", "project.yml", "Project.swift", "Package.swift"].contains($0.fileName) }
        layers = [app].compactMap(\.self) + configs + builds.filter { $0[XcodeSettings.idKey] == nil }
        candidates = builds + configs
        layers += others.joined().compactMap(XcodeSettings.deploymentTarget).map { [XcodeSettings.targetKey: $0] }
        isForPhones = (layers + builds).contains { $0[XcodeSettings.targetKey] != nil } && app != nil
    }

    package var deploymentTarget: String? { expanded("$(\(XcodeSettings.targetKey))") }
    package var bundleID: String? { expanded("$(\(XcodeSettings.idKey))") }
    package var version: String? { expanded("$(MARKETING_VERSION)") }

    /// Nil if it names a setting that the project does not have.
    package func expanded(_ text: String) -> String? { XcodeSettings.expanded(text, in: layers) }

    /// A property list with each variable filled in that has one value in all that may be the release.
    package func filling(_ node: Node) -> Node {
        func filled(_ text: String) -> String {
            guard text.contains("$") else { return text }
            let names = Set(candidates.flatMap(\.keys)).filter { name in
                Set(candidates.compactMap { $0[name] }).count == 1
            }
            return XcodeSettings.expanded(text, in: candidates.map { $0.filter { names.contains($0.key) } }) ?? text
        }
        return switch node.value {
        case .text(let text): Node(.text(filled(text)), at: node.place)
        case .list(let items): Node(.list(items.map(filling)), at: node.place)
        case .map(let entries):
            Node(
                .map(entries.map { Node.Entry(key: filled($0.key), place: $0.place, value: filling($0.value)) }),
                at: node.place)
        default: node
        }
    }

    /// The values in an .xcconfig file, with its own settings put in for their names.
    package static func expandedValues(inConfig file: InputFile) -> [String] {
        let own = values(in: SettingsFile.lines(of: file).map { $0.replacing("/$()/", with: "/ ") })
        return own.values.sorted().compactMap { expanded($0.replacing("/ ", with: "//"), in: [own]) }
    }

    private static func expanded(_ text: String, in layers: [Values]) -> String? {
        var value = text
        for _ in 0..<deepestReference where value.utf8.count < Limits.reasonCharacters && value.contains("$") {
            value = value.replacing(compiledOnce(/\$[({](\w+)[)}]/)) { match in
                layers.lazy.compactMap { $0[String(match.1)] }.first { $0 != "$(inherited)" } ?? String(match.0)
            }
        }
        return value.isEmpty || value.contains("$") ? nil : value
    }

    /// Xcode writes one setting on each line, and a configuration's name after its settings.
    private static func configurations(in lines: [String]) -> [Values] {
        lines.split { $0.utf8.count < 100 && $0.hasSuffix("XCBuildConfiguration;") }.dropFirst().map { part in
            values(in: Array(part.prefix { !$0.hasPrefix("/* End") }))
        }
    }

    private static func released(among all: [Values]) -> [Values] {
        let released = all.filter { $0["name"] == "Release" }
        return released.isEmpty ? all.filter { $0["name"]?.lowercased().contains("debug") != true } : released
    }

    /// Xcode names a file in a comment after its id.
    private static func files(of build: Values) -> [String] {
        let base = build["baseConfigurationReference"]?.firstMatch(of: compiledOnce(/\/\* (.+) \*\//)).map {
            String($0.1)
        }
        return [base, build["INFOPLIST_FILE"]?.fileName].compactMap(\.self)
    }

    private static func values(in lines: [String]) -> Values {
        let setting = compiledOnce(/\s*(\w+)\s*=\s*"?([^";]*?)"?\s*(?:;|\/\/|$)/)
        let pairs = lines.compactMap { $0.prefixMatch(of: setting) }.map { (String($0.1), String($0.2)) }
        return Dictionary(pairs) { first, _ in first }
    }

    /// As CocoaPods, XcodeGen, Tuist and the package manager write it.
    private static func deploymentTarget(in line: String) -> String? {
        line.firstMatch(
            of: compiledOnce(/(?:platform :ios,|\biOS:|deploymentTarget:|\.iOS\()\s*(?:["']|\.v)?(\d+(?:[._]\d+)?)/)
        )
        .map { $0.1.replacing("_", with: ".") }.map(String.init)
    }
}
