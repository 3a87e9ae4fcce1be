/// A name that is given one value.
package struct Constant {
    /// The position of its name, where it is set.
    let position: Int
    package let value: Range<Int>
    /// The language forbids setting it again, also from another file.
    package let isImmutable: Bool
    /// The positions of the calls that fill it, such as `put`.
    let fillings: [Int]
}

extension Code {
    /// What `name` is set to, if that is done exactly once. With `position`, as code there sees it: nil if it is a
    /// parameter there.
    package func constant(_ name: String, seenFrom position: Int? = nil) -> Constant? {
        let all = uses[name, default: []].filter { !self[$0 - 1].is(".") || self[$0 - 2].is("this", "self") }
        guard !all.isEmpty else { return nil }
        let around = position.map(brackets(around:)) ?? []
        let declarations = all.filter(isDeclaration)
        let local = around.first { block in self[block].is("{") && declarations.contains { parent[$0] == block } }
        if let position,
            let owner = functions(around: position).first(where: { $0.parameters.contains { $0.name == name } }),
            local.map({ $0 < owner.position }) ?? true
        {
            return nil
        }
        // Other blocks' variables of that name are others.
        let foreign: Set<Int> =
            position == nil
            ? [] : Set(declarations.compactMap { parent[$0] }).filter { self[$0].is("{") && !around.contains($0) }
        let inScope = all.filter { index in local.map { inside($0).contains(index) } ?? true }
        let visible = inScope.filter { foreign.isDisjoint(with: brackets(around: $0)) }
        return constant(among: visible.contains { assignedValue(at: $0) != nil } ? visible : inScope)
    }

    private func constant(among positions: [Int]) -> Constant? {
        let set = positions.filter { assignedValue(at: $0) != nil }
        let isChanged = positions.contains { index in
            self[index + 1].is("+=")
                || (self[index + 1].is("[") && !self[index + 2].is("]") && self[after(index + 1)].is("=")
                    && !isDeclaration(at: index))
                || (self[index + 1].is(".")
                    && self[index + 2].is("addAll", "putAll", "insert", "remove", "clear", "set"))
        }
        guard set.count == 1, !isChanged, let value = assignedValue(at: set[0]) else { return nil }
        let modifiers = (set[0] - 6..<set[0]).filter { self[$0].line == self[set[0]].line }.map { self[$0] }
        return Constant(
            position: set[0], value: value,
            isImmutable: modifiers.contains { $0.is("val", "let", "const", "final", "readonly", "constexpr") }
                && !modifiers.contains { $0.is("open") },
            fillings: positions.filter { self[$0 + 1].is(".") && self[$0 + 2].is("add", "append", "push", "put") }.map {
                $0 + 2
            })
    }

    func isDeclaration(at index: Int) -> Bool {
        guard parent.indices.contains(index), parent[index].map({ self[$0].is("{") }) ?? true else { return false }
        if self[index - 1].is("val", "var", "let", "const") { return true }
        let isTyped =
            self[index - 1].is(">", "]", "*")
            || (self[index - 1].kind == .word && !self[index - 1].is("return", "else"))
        return language?.marksFunctions != true && isTyped && self[index - 1].line == self[index].line
            && self[index + 1].is("=", ";", "[")
    }

    /// The expression that the name at `index` is set to there.
    func assignedValue(at index: Int) -> Range<Int>? {
        guard parent[index].map({ !self[$0].is("(") }) ?? true else { return nil }
        var sign = index + 1
        if self[sign].is("[", "PROGMEM"), isDeclaration(at: index) {
            while self[sign].is("[", "PROGMEM") { sign = max(sign, partner[sign] ?? 0) + 1 }
        } else if self[sign].is(":"), self[index - 1].is("val", "var", "let", "const", "readonly", "private", "static")
        {
            while sign < tokens.count, !self[sign].is("="), self[sign].line == self[index].line {
                sign = max(sign, partner[sign] ?? 0) + 1
            }
        }
        guard self[sign].is("=") else { return nil }
        var value = expression(from: sign + 1)
        // The commas of `HashMap<A, B>()` end no expression.
        while self[value.upperBound].is(","),
            value.count(where: { self[$0].is("<") }) > value.count(where: { self[$0].is(">") })
        {
            value = value.lowerBound..<expression(from: value.upperBound + 1).upperBound
        }
        return value
    }
}
