import Documents

/// Which code a release build runs.
extension Evaluator {
    private static let buildFlags: [String: Bool] = [
        "BuildConfig.DEBUG": false, "kDebugMode": false, "__DEV__": false, "kReleaseMode": true,
    ]

    /// Whether a constant keeps the code at `index` from ever running.
    package func isDead(_ index: Int) -> Bool {
        code.conditions(around: index).contains { holds($0) == false }
            || code.exits(before: index).contains { holds($0) == true }
            || code.functions(around: index).contains(where: isNeverCalled)
    }

    /// It is private to its file, which names it nowhere else, and it has no annotation by which a framework could call it.
    private func isNeverCalled(_ function: Function) -> Bool {
        guard code.uses[function.name]?.count == 1, [.kotlin, .swift, .java].contains(code.language) else {
            return false
        }
        let start = code.statementStart(of: function.position)
        let before = code[start - 1]
        return code[start].is("private", "fileprivate") && before.is("}", "{", ";", "", ")")
            && !(before.is(")") && code.isAnnotation(endingAt: start - 1))
            && !(start..<function.position).contains { code[$0].is("class", "objc") }
            && !code.tokens.contains { $0.kind == .string && $0.text.contains(function.name) }
    }

    /// The conditions around `index` that are left to the build or to run time, in words.
    package func openConditions(around index: Int) -> [String] {
        code.conditions(around: index).filter { holds($0) == nil }.map(\.words)
    }

    /// Nil unless constants that nothing can change decide it.
    package func truth(of test: Range<Int>) -> Bool? {
        guard !test.isEmpty, depth < Evaluator.deepest, tree.spend(test.count) else { return nil }
        var inner = deeper
        inner.needsImmutable = true
        if case let parts = code.split(test, at: "||"), parts.count > 1 { return either(parts.map(inner.truth)) }
        if case let parts = code.split(test, at: "&&").flatMap({ code.split($0, at: ",") }), parts.count > 1 {
            return all(parts.map(inner.truth))
        }
        for sign in ["==", "!="] {
            guard case let sides = code.split(test, at: sign), sides.count == 2 else { continue }
            if let left = inner.plainValue(sides[0]).text, let right = inner.plainValue(sides[1]).text {
                return (left == right) == (sign == "==")
            }
            guard let left = inner.truth(of: sides[0]), let right = inner.truth(of: sides[1]) else { return nil }
            return (left == right) == (sign == "==")
        }
        if code[test.lowerBound].is("!") { return inner.truth(of: test.dropFirst()).map(!) }
        if code[test.lowerBound].is("("), code.after(test.lowerBound) == test.upperBound {
            return inner.truth(of: code.inside(test.lowerBound))
        }
        if let known = Evaluator.buildFlags[code.text(test)] { return known }
        // A helper's test of what it was given.
        if let start = test.dropLast(4).last, code[start].is("."), code[start + 1].is("startsWith", "hasPrefix"),
            let text = deeper.plainValue(test.lowerBound..<start).text,
            let prefix = plainValue(code.inside(start + 2)).text,
            bound.values.contains(where: { $0.text?.contains(text) == true })
        {
            return text.hasPrefix(prefix)
        }
        guard test.allSatisfy({ code[$0].kind == .word || code[$0].is(".", "(", ")") }),
            case .boolean(let flag) = inner.plainValue(test).value
        else { return nil }
        return flag
    }

    /// The value of a constant that is itself a test, such as `!BuildConfig.DEBUG`.
    func flag(_ range: Range<Int>) -> Node? {
        guard needsImmutable,
            range.contains(where: { code[$0].is("!", "&&", "||", "==", "DEBUG", "kDebugMode", "__DEV__") })
        else { return nil }
        return truth(of: range).map { Node(.boolean($0), at: code.place(range.lowerBound)) }
    }

    /// Whether other code assigns to this member, or a subclass overrides it.
    func isSetElsewhere(_ constant: Constant) -> Bool {
        guard code.language != .c, code.functions(around: constant.position).isEmpty else { return false }
        let name = code[constant.position].text
        return tree.code(mentioning: name).contains { other in
            other.uses[name, default: []].contains { position in
                (other.file != code.file || position != constant.position)
                    && (other[position - 2].is("override")
                        || (other[position - 1].is(".") && other[position + 1].is("=", "+=")
                            && !other[position - 2].is("this", "self")))
            }
        }
    }

    private func holds(_ condition: Condition) -> Bool? {
        condition.test.flatMap(truth).map { $0 != condition.isNegated }
    }
}

extension Code {
    /// `Name(...)` at the start of its line. The scanner drops the `@`.
    fileprivate func isAnnotation(endingAt close: Int) -> Bool {
        guard let open = partner[close] else { return false }
        return self[open - 2].line < self[open - 1].line && !self[open - 2].is("=", ".")
    }
}
