import Support
import System

/// The strings that go into a release build.
extension SourceTree {
    /// False for the files of another build, such as `src/staging/`, `Debug.xcconfig` and `.env.development`.
    package func isOfRelease(_ path: String) -> Bool {
        SourceTree.isShipped(path) && (SourceTree.isCode(path) || !flavors.mentionsOtherBuild(path.fileName))
    }

    /// The string literals of code and of Gradle's files, and the lines of other settings, without comments. A file's own
    /// constants are put in for their names.
    package func strings(in file: InputFile) -> [String] {
        let isGradle = file.name.fileName.contains(".gradle")
        guard SourceTree.isCode(file.name) || isGradle else {
            return SettingsFile.lines(of: file).map { $0.replacing(compiledOnce(/\s(?:#|\/\/ ).*/), with: "") }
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
        let variable = compiledOnce(/\$\{(\w+)\}|\$(\w+)|\\\((\w+)\)/)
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
        let own = zip(blocks, blocks.dropFirst()).filter { $1 == "productFlavors" }.map(\.0)
        return !blocks.contains(where: flavors.isOtherBuild) && own.allSatisfy(flavors.mayShip)
    }
}

extension Code {
    /// The names of Gradle's blocks around a position, innermost first.
    func blockNames(around index: Int) -> [String] {
        brackets(around: index).filter { self[$0].is("{") }.map(blockName)
    }

    func blockName(at open: Int) -> String { self[open - 1].is(")") ? self[open - 2].text : self[open - 1].text }
}
