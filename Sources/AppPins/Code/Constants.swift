extension Code {
    func declares(type: String) -> Bool {
        uses[type, default: []].contains {
            self[$0 - 1].is("class", "object", "enum", "struct", "interface", "extension")
        }
    }

    /// The expression that `name` is set to, if it is set exactly once, never changed, and no parameter shares it.
    func constant(_ name: String) -> Range<Int>? {
        var found: [Range<Int>] = []
        for index in uses[name, default: []] where !self[index - 1].is(".") {
            let isInCall = parent[index].map { self[$0].is("(") } == true
            var sign = index + 1
            if self[sign].is(":"), self[index - 1].is("val", "var", "let", "const") {
                while sign < tokens.count, !self[sign].is("="), self[sign].line == self[index].line {
                    sign = max(sign, partner[sign] ?? 0) + 1
                }
            }
            if isInCall, let open = parent[index],
                self[open - 2].is("fun", "func", "function", "class")
                    || (self[index - 1].is("String") && self[index + 1].is(",", ")"))
            {
                return nil
            }
            if self[sign].is("="), !isInCall { found.append(expression(from: sign + 1)) }
            let isSubscripted = self[index + 1].is("[") && self[inside(index + 1).upperBound + 1].is("=")
            if self[index + 1].is("+=") || isSubscripted
                || (self[index + 1].is(".")
                    && self[index + 2].is("add", "addAll", "append", "push", "insert", "remove", "put"))
            {
                return nil
            }
        }
        return found.count == 1 ? found[0] : nil
    }
}
