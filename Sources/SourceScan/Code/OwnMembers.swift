import Documents
import Support

/// Members of objects whose type the app declares, such as an injected config.
extension Evaluator {
    /// The value on which all implementations agree. Nil if one differs, can be set, or is not known.
    func ownMember(_ name: String, of variable: String) -> Node? {
        guard code.language == .kotlin || code.language == .java, let type = type(of: variable) else { return nil }
        // Java calls a Kotlin property by its getter.
        let property = name.removingPrefix("get").map { $0.prefix(1).lowercased() + $0.dropFirst() } ?? name
        let values = [name, property].distinct.flatMap { word in
            tree.code(mentioning: word).filter {
                $0.declares(type: type) || $0.mentions("override", "extends", "implements")
            }
            .flatMap { home in
                let inner = Evaluator(code: home, tree: tree, depth: depth + 1, needsImmutable: true)
                return home.uses[word, default: []].compactMap {
                    inner.implementation(at: $0, inType: home.declares(type: type))
                }
            }
        }
        let texts: [String?] = values.map { if case .boolean(let flag) = $0.value { String(flag) } else { $0.text } }
        return Set(texts).count == 1 && texts[0] != nil ? values[0] : nil
    }

    /// Nil if the name at `position` implements nothing there.
    private func implementation(at position: Int, inType isInType: Bool) -> Node? {
        let unknown = Node(.opaque, at: code.place(position))
        guard isInType || code.language == .java || code[position - 2].is("override") else { return nil }
        if let function = code.function(at: position) {
            return function.parameters.isEmpty ? function.result.map(value) ?? unknown : nil
        }
        guard code[position - 1].is("val", "var") else { return nil }
        guard code[position - 1].is("val"), code.parent[position].map({ code[$0].is("{") }) == true else {
            return unknown
        }
        if let given = code.assignedValue(at: position) { return value(given) }
        let next = code.tokens.indices[position...].first { code[$0].line > code[position].line }
        if let getter = next, code.text(getter..<getter + 4) == "get()=" {
            return value(code.expression(from: getter + 4))
        }
        let isAbstract =
            code.mentions("interface") && !code[position - 2].is("override") && next.map { code[$0].is("get") } != true
            && !code[position + 1].is("by") && !code[position + 3].is("by")
        return isAbstract ? nil : unknown
    }

    /// The one type that a variable of this name is declared with, here or in the type that it is read from, if the app declares that type.
    private func type(of variable: String) -> String? {
        func types(in file: Code) -> [String] {
            file.uses[variable, default: []].map { file[$0 + 1].is(":") ? file[$0 + 2].text : file[$0 - 1].text }
                .filter(\.isTypeName)
        }
        guard variable.first?.isLowercase == true else { return nil }
        var found = types(in: code).distinct
        if found.isEmpty, let use = code.uses[variable]?.first, code[use - 1].is("."),
            case let owner = code[use - 2].text
        {
            found = tree.code(mentioning: owner).filter { $0.declares(type: owner) }.flatMap(types).distinct
        }
        guard found.count == 1, let home = tree.code(mentioning: found[0]).first(where: { $0.declares(type: found[0]) })
        else { return nil }
        // Any lambda may implement an interface of one function.
        let takesLambda = home.uses[found[0], default: []].contains { name in
            guard home[name - 1].is("interface") else { return false }
            let body = (name..<home.tokens.count).first { home[$0].is("{") } ?? name
            return home[name - 2].is("fun")
                || home.language == .java && home.inside(body).count { home[$0].is(";") && home.parent[$0] == body } < 2
        }
        return takesLambda ? nil : found[0]
    }
}
