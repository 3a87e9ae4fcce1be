import Support
import System

/// The strings that go into a release build.
extension SourceTree {
    private static let otherBuilds: Set<String> = [
        "debug", "dev", "development", "staging", "stage", "qa", "test", "local", "example", "sample", "pre",
        "preprod", "uat", "mock", "sandbox", "uiautomation",
    ]
    /// Without `--flavor`, a flavour of such a name is the one that ships.
    package static let productionFlavors: [String] = ["prod", "production"]

    /// False for the files of another build, such as `src/staging/`, `Debug.xcconfig` and `.env.development`.
    package func isOfRelease(_ path: String) -> Bool {
        let ofSettings = SourceTree.isCode(path) ? [] : path.fileName.split { !$0.isLetter }.map(String.init)
        let names = ofSettings + [SourceTree.flavor(of: path)].compactMap(\.self)
        return SourceTree.isShipped(path) && !names.contains(where: isOtherBuild)
    }

    /// The string literals of code and of Gradle's files, and the lines of other settings, without comments. A file's own
    /// constants are put in for their names.
    package func strings(in file: InputFile) -> [String] {
        let isGradle = file.name.fileName.contains(".gradle")
        guard SourceTree.isCode(file.name) || isGradle else {
            return SettingsFile.lines(of: file).map { $0.replacing(/\s(?:#|\/\/ ).*/, with: "") }
                + (file.name.hasEnding(".xcconfig") ? XcodeSettings.expandedValues(inConfig: file) : [])
        }
        guard let code = code(in: file) else { return [] }
        let strings = code.tokens.indices.filter { index in
            code[index].kind == .string
                && (!isGradle
                    || isOfRelease(index, inGradle: code) && !code.blockNames(around: index).contains("repositories"))
        }
        let constants = strings.filter { code[$0 - 1].is("=") }.map { index in
            (code[index - 3].is(":") ? code[index - 4].text : code[index - 2].text, code[index].text)
        }
        let values = Dictionary(constants) { first, _ in first }
        let variable = /\$\{(\w+)\}|\$(\w+)|\\\((\w+)\)/
        return strings.map { index in
            var text = code[index].text
            if text.contains(where: { "$(".contains($0) }) {
                text.replace(variable) { values[String($0.1 ?? $0.2 ?? $0.3 ?? "")] ?? String($0.0) }
            }
            return text + (code[index + 1].is("+") ? values[code[index + 2].text] ?? "" : "")
        }
    }

    /// False inside the block of another build type or flavour, such as `debug { }` and `create("staging") { }`.
    func isOfRelease(_ index: Int, inGradle code: Code) -> Bool {
        let blocks = code.blockNames(around: index)
        let flavors = zip(blocks, blocks.dropFirst()).filter { $1 == "productFlavors" }.map(\.0)
        return !blocks.contains(where: isOtherBuild) && flavors.allSatisfy { $0 == flavor ?? $0 }
    }

    private func isOtherBuild(_ name: String) -> Bool {
        SourceTree.otherBuilds.contains(name.lowercased()) && name.lowercased() != flavor?.lowercased()
    }
}

extension Code {
    /// The names of Gradle's blocks around a position, innermost first.
    func blockNames(around index: Int) -> [String] {
        brackets(around: index).filter { self[$0].is("{") }.map {
            self[$0 - 1].is(")") ? self[$0 - 2].text : self[$0 - 1].text
        }
    }
}
