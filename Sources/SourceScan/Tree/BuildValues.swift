import Documents
import Support
import System

/// The values that Gradle and Android resources give to code.
extension SourceTree {
    /// A `buildConfigField` of the release build, if it has one literal value there.
    func buildField(_ name: String) -> Node? {
        var candidates: [(block: String, value: Node?)] = []
        for code in files(mentioning: name, kind: "gradle", where: { $0.contains(".gradle") }).compactMap(code(in:)) {
            for index in code.tokens.indices
            where code[index].kind == .string && code[index].text == name && code[index - 3].is("buildConfigField", "(")
                && isOfRelease(index, inGradle: code)
            {
                let open = sequence(first: index) { code.parent[$0] }.first { code[$0].is("{") } ?? 0
                let value = code.expression(from: index + 2)
                let literal =
                    value.count == 1 ? code[index + 2].text.wholeMatch(of: compiledOnce(/\\?"([^"$\\]*)\\?"/))?.1 : nil
                candidates.append(
                    (
                        code.blockName(at: open),
                        literal.map { Node(.text(String($0)), at: code.place(index)) }
                            ?? Bool(code[index + 2].text).map { Node(.boolean($0), at: code.place(index)) }
                            ?? property(quotedIn: value.map { code[$0].text }.joined())
                    ))
            }
        }
        // A build type wins over the flavours, and they over the default. Between dimensions, the values must agree.
        let ofRelease = candidates.filter { $0.block == "release" }
        let own = candidates.filter { $0.block != "defaultConfig" }
        let chosen = !ofRelease.isEmpty ? ofRelease : flavors.covers(own.map(\.block)) ? own : candidates
        let texts: [String?] = chosen.map { $0.value.map { node in node.text ?? String(node.isTrue) } }
        return Set(texts).count == 1 ? chosen[0].value : nil
    }

    /// The value in gradle.properties, if `text` is only one property's name in quotes, and one line sets that.
    private func property(quotedIn text: String) -> Node? {
        let plain = text.filter { !"\\\"'{}()[]+".contains($0) }
        guard
            let name = plain.wholeMatch(
                of:
                    compiledOnce(
                        /\$?(?:(?:project|rootProject|providers)\.)?(?:findProperty|gradleProperty|properties|property)?([\w.]+?)(?:\.get)?/
                    )
            )?.1
        else { return nil }
        let found = files(mentioning: String(name), kind: "properties") { $0.fileName == "gradle.properties" }.flatMap {
            file in
            SettingsFile.lines(of: file).enumerated().compactMap { number, line in
                line.trimmed.removingPrefix(String(name))?.trimmed.removingPrefix("=").map { value in
                    Node(
                        .text(value.trimmed.filter { $0 != "\"" && $0 != "\\" }), at: Place(file.name, line: number + 1)
                    )
                }
            }
        }
        return found.count == 1 ? found[0] : nil
    }

    /// A string or string array in any `values` file, if it has one value.
    func resource(_ name: String) -> Node? {
        let roots = files(mentioning: name, kind: "values") {
            $0.hasSuffix(".xml") && $0.folder.fileName.hasPrefix("values")
        }
        .compactMap { try? XML.root(of: $0) }
        let elements = roots.flatMap(\.children).filter { $0.attributes["name"] == name }
        func node(_ element: Element) -> Node {
            let text = element.texts.joined().trimmed
            return Node(
                !element.children.isEmpty
                    ? .list(element.children.map(node)) : text.hasPrefix("@") ? .opaque : .text(text), at: element.place
            )
        }
        return Set(elements.map { ([$0] + $0.children).flatMap(\.texts) }).count == 1 ? node(elements[0]) : nil
    }
}
