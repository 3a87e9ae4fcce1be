import Support

/// A function's definition, or a Kotlin class with its constructor.
package struct Function {
    package struct Parameter {
        package let name: String
        let isVariadic: Bool
        let defaultValue: Range<Int>?
    }

    package let code: Code
    /// The position of its name.
    package let position: Int
    /// Inside its braces, or the expression that it is.
    package let body: Range<Int>

    package var name: String { code[position].text }
    /// The type that a Kotlin extension is on.
    package var receiver: String? { code[position - 1].is(".") ? code[position - 2].text : nil }

    package var parameters: [Parameter] {
        // The commas of `Map<A, B>` part no parameters.
        var parts: [Range<Int>] = []
        for part in code.arguments(at: position + 1) {
            if let last = parts.last, last.count(where: { code[$0].is("<") }) > last.count(where: { code[$0].is(">") })
            {
                parts[parts.count - 1] = last.lowerBound..<part.upperBound
            } else {
                parts.append(part)
            }
        }
        return parts.map { part in
            let sides = code.split(part, at: "=")
            let head = sides.first.map { code.split($0, at: ":").first ?? $0 } ?? part
            let isVariadic = part.contains {
                code[$0].is("vararg", "params") || (code[$0].is(".") && code[$0 + 1].is("."))
            }
            return Parameter(
                name: code[head.last { code[$0].kind == .word } ?? -1].text, isVariadic: isVariadic,
                defaultValue: sides.dropFirst().first)
        }
    }

    /// The one expression that it gives, if it does nothing else but name values and catch errors.
    var result: Range<Int>? {
        var block = body
        if code[block.lowerBound].is("try"), code[block.lowerBound + 1].is("{") {
            block = code.inside(block.lowerBound + 1)
        }
        var start = block.lowerBound
        while let name = (start + 1...start + 2).first(where: code.isDeclaration), name < block.upperBound,
            !code[start].is("return"), let value = code.assignedValue(at: name)
        {
            start = value.upperBound + (code[value.upperBound].is(";") ? 1 : 0)
        }
        let expression = code.expression(from: start + (code[start].is("return") ? 1 : 0))
        return !expression.isEmpty
            && expression.upperBound + (code[expression.upperBound].is(";") ? 1 : 0) >= block.upperBound
            ? expression : nil
    }
}

extension Code {
    /// A signature has at most this many tokens between its parameters and its body.
    private static let longestSignatureEnd: Int = 24

    package func functions(named name: String) -> [Function] { uses[name, default: []].compactMap(function(at:)) }

    /// The function whose name stands at `position`, if it is defined there.
    package func function(at position: Int) -> Function? {
        guard self[position].kind == .word, self[position + 1].is("("), partner[position + 1] != nil,
            mayDefine(at: position)
        else { return nil }
        let end = after(position + 1)
        var index = end
        while index < end + Code.longestSignatureEnd {
            let token = self[index]
            if token.is("{") { return Function(code: self, position: position, body: inside(index)) }
            if token.is("=>") || (token.is("=") && language == .kotlin) {
                return Function(code: self, position: position, body: expression(from: index + 1))
            }
            if token.is(";", "}", ")", "]", "=", "", "fun", "func", "val", "var", "&&", "||")
                || (index == end && token.is(".", ",", "?", "[", "("))
            {
                break
            }
            index = max(index, partner[index] ?? 0) + 1
        }
        return nil
    }

    /// Innermost first.
    package func functions(around index: Int) -> [Function] {
        var found: [Function] = []
        for position in [index] + brackets(around: index) {
            let start = max(parent[position] ?? 0, position - 8 * Code.longestSignatureEnd)
            let siblings = (start..<position).reversed().lazy.filter { parent[$0] == parent[position] }
            if let function = siblings.compactMap(function(at:)).first, function.body.contains(index) {
                found.append(function)
            }
        }
        return found.distinct(by: \.position)
    }

    package func declares(type: String) -> Bool {
        uses[type, default: []].contains {
            self[$0 - 1].is("class", "object", "enum", "struct", "interface", "extension", "implementation", "protocol")
        }
    }

    /// Whether the word at `index` only names what a file imports.
    package func isImport(at index: Int) -> Bool {
        let start = (max(0, index - 40)...index).first { self[$0].line == self[index].line } ?? index
        return self[start].is("import", "package") || (self[start].is("using") && !self[start + 1].is("(", "var"))
    }

    private func mayDefine(at position: Int) -> Bool {
        guard language?.marksFunctions == true else {
            return !self[position].is(
                "if", "for", "foreach", "while", "switch", "catch", "using", "lock", "synchronized", "return",
                "function")
                && !self[position - 1].is("new", ".", "=", "(", ",", "return", "!", "await")
        }
        var start = position
        while self[start - 1].is("."), position - start < 12 { start -= 2 }
        return self[start - 1].is("fun", "func", "class")
            || (self[start - 1].is(">") && (start - 8..<start).contains { self[$0].is("fun") })
    }
}
