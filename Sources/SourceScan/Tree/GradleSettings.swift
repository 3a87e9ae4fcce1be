import Model
import Support
import System

/// What an Android app's Gradle files say of its release build.
package struct GradleSettings {
    private struct Assignment {
        /// In lower case, with no marks.
        let name: String
        /// The words and strings of its value.
        let value: [Token]
        /// The file of an app's module in which it stands.
        var module: String?
    }

    private static let deepestReference: Int = 4
    private static let mostDefinitions: Int = 8
    /// Flutter's own value since version 3.35. Its earlier ones are below the table of devices.
    private static let flutterMinSdk: String = "24"
    private static let fillers: Set<String> = ["version", "release", "get", "toInt", "toInteger", "as", "Int", "int"]

    private var assignments: [Assignment] = []

    package init(_ tree: SourceTree) throws(InputError) {
        for path in tree.paths {
            let isScript =
                path.fileName.contains(".gradle")
                || (path.hasEnding(".kt") && path.contains(compiledOnce(/(?:^|\/)(?:buildSrc|build-logic)\//)))
            guard isScript || path.hasEnding(".versions.toml") || path.fileName == "gradle.properties" else { continue }
            let file = try Files.read(path, mayBeEmpty: true)
            assignments +=
                isScript
                ? tree.code(in: file).map { GradleSettings.assignments(in: $0, of: tree) } ?? []
                : SettingsFile.lines(of: file).compactMap(GradleSettings.assignment(inLine:))
        }
    }

    /// The lowest among the app's modules and flavours. A module whose own is not known counts with the usual one.
    package var minSdk: Int? {
        let modules = assignments.compactMap(\.module).distinct.map(Optional.some)
        let levels = (modules.isEmpty ? [nil] : modules).map { module in
            values(of: ["minsdk", "minsdkversion"]) { $0.module == module }.compactMap { Int($0) }.min()
        }
        return levels.allSatisfy { $0 == nil }
            ? nil : levels.compactMap { $0 ?? Platform.android.usualOldest?.level }.min()
    }
    package var targetSdk: Int? { values(of: ["targetsdk", "targetsdkversion"]).compactMap { Int($0) }.max() }
    package var applicationID: String? { values(of: ["applicationid"]).first }
    package var versionName: String? { values(of: ["versionname"]).first }

    /// An app's module may leave a setting to a plug-in, whose files then have it.
    private func values(of names: [String], isOwn: (Assignment) -> Bool = { $0.module != nil }) -> [String] {
        let all = assignments.filter { names.contains($0.name) }
        return (all.contains(where: isOwn) ? all.filter(isOwn) : all.filter { $0.module == nil }).flatMap {
            literals(of: $0.value, depth: 0)
        }
    }

    /// A value is a literal, or ends in the name of another setting, as `libs.versions.android.minSdk.get()` does. Flutter
    /// gives its own values at build time.
    private func literals(of value: [Token], depth: Int) -> [String] {
        let parts = value.filter { !GradleSettings.fillers.contains($0.text) }
        if parts.map(\.text) == ["flutter", "minSdkVersion"] { return [GradleSettings.flutterMinSdk] }
        guard let first = parts.first, !first.is("flutter"), depth < GradleSettings.deepestReference else { return [] }
        if parts.count == 1, first.kind == .string || Int(first.text) != nil {
            return first.text.contains("$") ? [] : [first.text]
        }
        let words = parts.filter { Int($0.text) == nil }.map { GradleSettings.plain($0.text) }
        for name in words.indices.map({ words[$0...].joined() }) {
            let others = assignments.filter { $0.name == name && $0.value.map(\.text) != value.map(\.text) }
            let found = others.prefix(GradleSettings.mostDefinitions).lazy.map {
                literals(of: $0.value, depth: depth + 1)
            }.first { !$0.isEmpty }
            if let found { return found }
        }
        // What is left of `findProperty("x") ?: 24` is its default.
        return parts.count > 1 && parts.last.flatMap { Int($0.text) } != nil ? parts.suffix(1).map(\.text) : []
    }

    private static func assignments(in code: Code, of tree: SourceTree) -> [Assignment] {
        let module = code.mentions("applicationId") ? code.file : nil
        return code.tokens.indices.compactMap { index in
            let (token, next) = (code[index], code[index + 1])
            let isCall = token.text.hasSuffix("Sdk") || token.text.hasSuffix("SdkVersion")
            let startsLine = code[index - 1].line < token.line || code[index - 1].is("{", ";")
            guard token.kind == .word, next.line == token.line,
                next.is("=") || (startsLine && (next.kind != .mark || isCall && next.is("(", "{"))),
                tree.isOfRelease(index, inGradle: code)
            else { return nil }
            let value = code.expression(from: index + (next.is("=") ? 2 : 1)).prefix(Limits.nesting).map { code[$0] }
            guard !value.contains(where: { $0.is("+") }) else { return nil }
            return Assignment(name: plain(token.text), value: value.filter { $0.kind != .mark }, module: module)
        }
    }

    private static func assignment(inLine line: String) -> Assignment? {
        line.prefixMatch(of: compiledOnce(/\s*([\w.-]+)\s*=\s*"?([\w.-]+)"?\s*(?:#|$)/)).map {
            Assignment(name: plain(String($0.1)), value: [Token(kind: .string, text: String($0.2), line: 0)])
        }
    }

    private static func plain(_ name: String) -> String { name.lowercased().filter { $0.isLetter || $0.isNumber } }
}
