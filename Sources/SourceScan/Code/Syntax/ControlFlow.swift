import Support

/// What must hold for some code to run.
struct Condition {
    /// Nil for a case of a switch.
    let test: Range<Int>?
    let isNegated: Bool
    let words: String
}

package struct Loop {
    package let names: [String]
    package let collection: Range<Int>
}

extension Code {
    private static let longestStatement: Int = 400

    /// Outermost first.
    func conditions(around index: Int) -> [Condition] {
        ([index] + brackets(around: index)).reversed().flatMap { position in
            let start = statementStart(of: position)
            let ofBlock =
                self[position].is("{") && position != start && position != index ? condition(ofBody: position) : nil
            return [condition(ofBody: start), ternary(from: start, to: position), ofBlock].compactMap(\.self)
        }
    }

    /// The tests of the statements before `index` that leave its blocks. Each must fail for it to be reached.
    func exits(before index: Int) -> [Condition] {
        let blocks = Set(brackets(around: index))
        func leaves(_ body: Int) -> Bool {
            self[body].is("{")
                ? inside(body).contains { parent[$0] == body && self[$0].is("return", "throw") }
                : self[body].is("return", "throw")
        }
        return (uses["if", default: []] + uses["guard", default: []]).compactMap { keyword in
            guard keyword < index, let block = parent[keyword], blocks.contains(block), !self[keyword - 1].is("else")
            else { return nil }
            let brace = (keyword..<min(index, keyword + Code.longestStatement)).first {
                self[$0].is("{") && parent[$0] == block
            }
            let body = self[keyword + 1].is("(") && language != .swift ? after(keyword + 1) : brace
            guard let body, leaves(body),
                (self[body].is("{") ? after(body) : expression(from: body).upperBound) <= index
            else { return nil }
            return condition(ofBody: body)
        }
    }

    /// Outermost first.
    package func loops(around index: Int) -> [Loop] {
        ([index] + brackets(around: index)).reversed().flatMap { position in
            [statementStart(of: position), position].distinct.compactMap(loop(ofBody:))
        }
    }

    /// The names before the arrow of the lambda that opens at `open`.
    package func lambdaParameters(at open: Int) -> [String] {
        guard let arrow = inside(open).prefix(16).first(where: { self[$0].is("->", "=>") && parent[$0] == open }) else {
            return ["it"]
        }
        let head = open + 1..<arrow
        guard head.allSatisfy({ self[$0].kind == .word || self[$0].is(",", "(", ")", ":", ".", "<", ">") }) else {
            return ["it"]
        }
        return head.filter { self[$0].kind == .word && self[$0 - 1].is(",", "(", "{") }.map { self[$0].text }
    }

    package func statementStart(of index: Int) -> Int {
        var start = index
        while start > 0, index - start < Code.longestStatement {
            let before = self[start - 1]
            let isContinued = self[start].is(".", "?", ":", "+", "{") || before.is(".", "=", "+", "?", ":", "&&", "||")
            if before.is(";", "{", "(", "[", ",", "else", "->", "=>")
                || (before.line < self[start].line && !isContinued)
            {
                break
            }
            guard before.is(")", "]", "}"), let open = partner[start - 1] else {
                start -= 1
                continue
            }
            if self[open - 1].is("if", "for", "foreach", "while") && !self[start].is("&&", "||")
                || (before.is("}") && !self[start].is("."))
            {
                break
            }
            start = open
        }
        return start
    }

    /// The start of the expression that ends just before the dot at `dot`.
    package func receiverStart(before dot: Int) -> Int {
        var start = dot
        repeat {
            start -= self[start - 1].is("?", "!") ? 2 : 1
            while self[start].is(")", "]", "}"), let open = partner[start] { start = open - 1 }
            start -= 1
        } while start > 0 && self[start].is(".") && dot - start < Code.longestStatement
        return max(0, min(start + 1, dot))
    }

    private func loop(ofBody body: Int) -> Loop? {
        if self[body - 1].is(")"), let open = partner[body - 1], self[open - 1].is("for", "foreach") {
            let header = inside(open)
            guard
                let mark = header.last(where: { self[$0].is("in", "of") && parent[$0] == open })
                    ?? header.first(where: { self[$0].is(":") })
            else {
                return Loop(
                    names: header.prefix { !self[$0].is("=") }.suffix(1).map { self[$0].text }, collection: open..<open)
            }
            let names = (open + 1..<mark).filter { self[$0].kind == .word }.map { self[$0].text }
            return Loop(names: self[open + 1].is("(") ? names : names.suffix(1), collection: mark + 1..<body - 1)
        }
        guard self[body].is("{", "(") else { return nil }
        if language == .swift, self[body].is("{"), case let start = statementStart(of: body), self[start].is("for"),
            self[start + 2].is("in")
        {
            return Loop(names: [self[start + 1].text], collection: start + 3..<body)
        }
        if self[body - 1].is("forEach", "onEach", "map", "flatMap"), self[body - 2].is(".") {
            return Loop(names: lambdaParameters(at: body), collection: receiverStart(before: body - 2)..<body - 2)
        }
        guard self[body - 1].is(")"), let open = partner[body - 1], self[open - 1].is("fold"), self[open - 2].is(".")
        else { return nil }
        return Loop(
            names: Array(lambdaParameters(at: body).dropFirst()), collection: receiverStart(before: open - 2)..<open - 2
        )
    }

    private func condition(ofBody body: Int) -> Condition? {
        if self[body - 1].is("else"), !self[body].is("if") || self[body - 2].is("}") {
            let keyword = (max(0, body - 4 * Code.longestStatement)..<body).last {
                self[$0].is("if", "guard") && parent[$0] == parent[body]
            }
            guard let keyword, let test = test(after: keyword, before: body - 1) else { return nil }
            return Condition(test: test, isNegated: true, words: "not " + text(test))
        }
        let keyword =
            self[body - 1].is(")") && self[(partner[body - 1] ?? 0) - 1].is("if")
            ? (partner[body - 1] ?? 0) - 1 : swiftIf(before: body)
        if let keyword, let test = test(after: keyword, before: body) {
            return Condition(test: test, isNegated: false, words: text(test))
        }
        guard let block = parent.indices.contains(body) ? parent[body] : nil, self[block].is("{"),
            self[self[block - 1].is(")") ? (partner[block - 1] ?? 0) - 1 : block - 1].is("when", "switch")
                || self[statementStart(of: block)].is("switch")
        else { return nil }
        let label = (block...body).last { self[$0].is("->", "case", "default") && parent[$0] == block }
        return Condition(test: nil, isNegated: false, words: "the case at line \(self[label ?? body].line)")
    }

    private func swiftIf(before body: Int) -> Int? {
        guard language == .swift, self[body].is("{") else { return nil }
        let earlier = (max(0, body - Code.longestStatement)..<body).reversed().lazy.filter {
            parent[$0] == parent[body]
        }
        return earlier.first { self[$0].is("if", "{", "}", "else", "guard") }.flatMap { self[$0].is("if") ? $0 : nil }
    }

    private func test(after keyword: Int, before end: Int) -> Range<Int>? {
        if language != .swift { return self[keyword + 1].is("(") ? inside(keyword + 1) : nil }
        return keyword
            + 1..<max(keyword + 1, (keyword..<end).first { self[$0].is("{") && parent[$0] == parent[keyword] } ?? end)
    }

    private func ternary(from start: Int, to position: Int) -> Condition? {
        let siblings = (start..<position).filter { parent[$0] == parent[position] }
        guard language != .kotlin,
            let mark = siblings.last(where: {
                self[$0].is("?") && !self[$0 + 1].is(".", "?", "=") && !self[$0 - 1].is("?")
            }
            ),
            split(expression(from: mark + 1), at: ":").count > 1
        else { return nil }
        let test = (siblings.last { $0 < mark && self[$0].is("=", "return", ":") }.map { $0 + 1 } ?? start)..<mark
        let isNegated = siblings.contains { $0 > mark && self[$0].is(":") }
        return Condition(test: test, isNegated: isNegated, words: (isNegated ? "not " : "") + text(test))
    }
}
