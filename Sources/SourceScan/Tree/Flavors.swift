import Support

/// Which of an Android app's flavours may ship. Gradle builds one of each dimension.
package struct Flavors {
    private static let otherBuilds: Set<String> = [
        "debug", "dev", "development", "staging", "stage", "qa", "test", "local", "example", "sample", "pre", "preprod",
        "uat",
        "mock", "sandbox", "uiautomation",
    ]
    private static let production: [String] = ["prod", "production"]
    /// An Xcode configuration with one of these in its name may be the one that ships.
    private static let releaseWords: [String] = ["release", "store", "prod", "dist", "live"]

    /// The dimension of each that Gradle's files declare. It is empty where they name none.
    private var dimensions: [String: String] = [:]
    /// Those that the user named, and in the other dimensions the one for production.
    private var chosen: [String] = []
    private let given: String?

    init(named given: String?, scripts: [Code] = []) {
        self.given = given
        for script in scripts {
            for block in script.uses["productFlavors", default: []].map({ $0 + 1 }) where script[block].is("{") {
                for open in script.inside(block) where script[open].is("{") && script.parent[open] == block {
                    let setting = script.inside(open).first { script[$0].is("dimension", "setDimension") }
                    let name = script.blockName(at: open)
                    dimensions[name] =
                        setting.flatMap { (($0 + 1)...($0 + 2)).first { script[$0].kind != .mark } }.map {
                            script[$0].text
                        } ?? dimensions[name] ?? ""
                }
            }
        }
        let named = given.map(parts) ?? []
        chosen =
            named
            + Flavors.production.filter { name in
                dimensions[name] != nil && !named.contains { dimensions[$0] == dimensions[name] }
            }
    }

    /// Whether a build type, a flavour or a file of this name is for another build than the release.
    func isOtherBuild(_ name: String) -> Bool {
        Flavors.otherBuilds.contains(name.lowercased())
            && !(chosen + [given ?? ""]).contains { $0.lowercased() == name.lowercased() }
    }

    /// Whether one of the words in a name such as `Config-staging.plist` is that of another build.
    func mentionsOtherBuild(_ name: String) -> Bool {
        name.split { !$0.isLetter }.contains { isOtherBuild(String($0)) }
    }

    static func mentionsRelease(_ name: String) -> Bool { releaseWords.contains(where: name.lowercased().contains) }

    /// `name` is a flavour, or several as in `freeProd`.
    func mayShip(_ name: String) -> Bool {
        guard !dimensions.isEmpty else { return given.map { $0 == name } ?? !isOtherBuild(name) }
        return parts(of: name).allSatisfy { part in
            chosen.contains(part)
                || (!isOtherBuild(part)
                    && !chosen.contains { dimensions[$0] != nil && dimensions[$0] == dimensions[part] })
        }
    }

    /// No other can ship in its place.
    package func isCertain(_ name: String) -> Bool {
        guard !dimensions.isEmpty else { return given == name || Flavors.production.contains(name) }
        return parts(of: name).allSatisfy { covers([$0]) }
    }

    /// Whether every build that may ship has one of these.
    func covers(_ names: [String]) -> Bool {
        Dictionary(grouping: dimensions.keys.filter(mayShip)) { dimensions[$0] }.values.contains {
            $0.allSatisfy(names.contains)
        }
    }

    /// The declared flavours that a variant's name is made of, or else the name itself.
    private func parts(of variant: String) -> [String] {
        var rest = Substring(variant.lowercased())
        var found: [String] = []
        while let next = dimensions.keys.filter({ !$0.isEmpty && rest.hasPrefix($0.lowercased()) }).max(by: {
            $0.count < $1.count
        }) {
            found.append(next)
            rest = rest.dropFirst(next.count)
        }
        return rest.isEmpty || rest == "release" ? found : [variant]
    }
}
