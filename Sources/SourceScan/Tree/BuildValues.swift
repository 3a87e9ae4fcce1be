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
            {
                let open = sequence(first: index) { code.parent[$0] }.first { code[$0].is("{") } ?? 0
                let literal =
                    code.expression(from: index + 2).count == 1
                    ? code[index + 2].text.wholeMatch(of: /\\?"([^"$\\]*)\\?"/)?.1 : nil
                candidates.append(
                    (
                        code[open - 1].is(")") ? code[open - 2].text : code[open - 1].text,
                        literal.map { Node(.text(String($0)), at: code.place(index)) }
                            ?? Bool(code[index + 2].text).map { Node(.boolean($0), at: code.place(index)) }
                    ))
            }
        }
        let shipped = candidates.filter { $0.block != "debug" }
        let chosen =
            ["release", flavor].lazy.map { block in shipped.filter { $0.block == block } }.first { !$0.isEmpty }
            ?? shipped
        let texts: [String?] = chosen.map { $0.value.map { node in node.text ?? String(node.isTrue) } }
        return Set(texts).count == 1 ? chosen[0].value : nil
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
