import Documents
import Model
import PKI
import Support
import System

/// Works out constant expressions. Whatever the source alone does not settle is `.opaque`, and never guessed.
package struct Evaluator {
    package static let deepest: Int = 24

    package let code: Code
    package let tree: SourceTree
    /// The values of loop variables and parameters.
    package var bound: [String: Node] = [:]
    package var depth: Int = 0
    /// A variable that other files could set is unknown.
    var needsImmutable: Bool = false

    private static let listMakers: Set<String> = [
        "listOf", "arrayOf", "setOf", "arrayListOf", "mutableListOf", "mutableSetOf", "hashSetOf", "asList", "of",
        "singletonList", "singleton", "Pair", "entry",
    ]
    private static let mapMakers: Set<String> = ["mapOf", "mutableMapOf", "hashMapOf", "linkedMapOf"]
    private static let containers: Set<String> = [
        "ArrayList", "LinkedList", "HashSet", "HashMap", "LinkedHashMap", "TreeMap", "ArrayMap",
    ]
    /// They give their one argument in another type.
    private static let wrappers: Set<String> = [
        "URI", "URL", "Uri", "parse", "getString", "getStringArray", "Set", "Array", "F", "unmodifiableList",
        "unmodifiableMap", "unmodifiableSet",
    ]

    package init(code: Code, tree: SourceTree, depth: Int = 0, needsImmutable: Bool = false) {
        self.needsImmutable = needsImmutable
        self.code = code
        self.tree = tree
        self.depth = depth
    }

    package var deeper: Evaluator {
        var inner = self
        inner.depth += 1
        return inner
    }

    package func value(_ range: Range<Int>) -> Node { flag(range) ?? plainValue(range) }

    func plainValue(_ range: Range<Int>) -> Node {
        let place = code.place(range.lowerBound)
        guard !range.isEmpty, depth < Evaluator.deepest, tree.spend(range.count) else {
            return Node(.opaque, at: place)
        }
        if let chosen = choice(in: range) { return deeper.value(chosen) }
        if case let pair = code.split(range, at: "to"), pair.count == 2 {
            return Node(.list(pair.map(deeper.value)), at: place)
        }
        let terms = code.split(code.split(range, at: "as").first ?? range, at: "+").map(deeper.term)
        guard terms.count != 1 else { return terms[0] }
        if !terms.isEmpty, terms.allSatisfy({ $0.text != nil }),
            tree.spend(terms.reduce(0) { $0 + ($1.text?.utf8.count ?? 0) })
        {
            return Node(.text(terms.compactMap(\.text).joined()), at: terms[terms.count - 1].place)
        }
        let isList =
            !terms.isEmpty && terms.allSatisfy { $0.list != nil }
            && tree.spend(terms.reduce(0) { $0 + ($1.list?.count ?? 0) })
        return Node(isList ? .list(terms.flatMap { $0.list ?? [] }) : .opaque, at: place)
    }

    /// The strings of a value that is a string or a list of them; nil if any part is unknown.
    package static func strings(_ node: Node) -> [Node]? {
        if node.text != nil { return [node] }
        guard let parts = node.list?.map(strings), !parts.contains(where: { $0 == nil }) else { return nil }
        return parts.flatMap { $0 ?? [] }
    }

    /// An evaluator for the body of `function`, called with these arguments.
    package func entering(_ function: Function, with arguments: [Range<Int>]) -> Evaluator {
        var inner = Evaluator(code: function.code, tree: tree, depth: depth + 1, needsImmutable: needsImmutable)
        let labelled = arguments.map { argument -> (label: String?, value: Range<Int>) in
            let hasLabel = code[argument.lowerBound].kind == .word && code[argument.lowerBound + 1].is("=", ":")
            return hasLabel ? (code[argument.lowerBound].text, argument.dropFirst(2)) : (nil, argument)
        }
        let parameters = function.parameters
        for (position, parameter) in parameters.enumerated() {
            let place = function.code.place(function.position)
            let rest = labelled.dropFirst(position).prefix { given in !parameters.contains { $0.name == given.label } }
            let given = labelled.first { $0.label == parameter.name }?.value ?? rest.first?.value
            inner.bound[parameter.name] =
                parameter.isVariadic && !rest.isEmpty
                ? Node(
                    Evaluator.strings(Node(.list(rest.map { value($0.value) }), at: place)).map(Node.Value.list)
                        ?? .opaque, at: place)
                : given.map(value) ?? parameter.defaultValue.map(inner.value) ?? Node(.opaque, at: place)
        }
        return inner
    }

    /// The side that a constant picks of `if (a) b else c` or `a ? b : c`.
    private func choice(in range: Range<Int>) -> Range<Int>? {
        if code[range.lowerBound].is("if"), code[range.lowerBound + 1].is("("),
            code.after(range.lowerBound + 1) < range.upperBound
        {
            let sides = code.split(code.after(range.lowerBound + 1)..<range.upperBound, at: "else")
            guard sides.count == 2, let side = truth(of: code.inside(range.lowerBound + 1)).map({ sides[$0 ? 0 : 1] })
            else { return nil }
            return code[side.lowerBound].is("{") ? code.inside(side.lowerBound) : side
        }
        guard case let parts = code.split(range, at: "?"), parts.count == 2,
            case let sides = code.split(parts[1], at: ":"), sides.count == 2
        else { return nil }
        return truth(of: parts[0]).map { sides[$0 ? 0 : 1] }
    }

    private func term(_ whole: Range<Int>) -> Node {
        let range = whole.drop { code[$0].is("*", ".", "new", "const") }
        let unknown = Node(.opaque, at: code.place(whole.lowerBound))
        if case let tail = range.suffix(8), code[tail.lowerBound].is("getString", "getStringArray"),
            code[tail.lowerBound + 2].is("R")
        {
            return value(code.inside(tail.lowerBound + 1))
        }
        guard var (node, next) = range.isEmpty ? nil : primary(at: range.lowerBound, before: range.upperBound) else {
            return unknown
        }
        while next < range.upperBound {
            guard let step = member(of: node, at: next) else { return unknown }
            (node, next) = step
        }
        return node
    }

    private func primary(at start: Int, before end: Int) -> (Node, next: Int)? {
        let token = code[start]
        let place = code.place(start)
        if token.kind == .string { return (interpolated(token.text, at: start), start + 1) }
        if token.is("(") { return (value(code.inside(start)), code.after(start)) }
        if token.is("[", "{") { return (collection(code.inside(start), at: place), code.after(start)) }
        guard token.kind == .word else { return nil }
        if token.is("true", "YES", "false", "NO") {
            return (Node(.boolean(token.is("true", "YES")), at: place), start + 1)
        }
        if code[start + 1].is("["), code[start + 2].is("]"), code[start + 3].is("{") {
            return primary(at: start + 3, before: end)
        }
        var last = start
        while last + 2 < end, code[last + 1].is("."), code[last + 2].kind == .word,
            last > start || bound[token.text] == nil,
            !Evaluator.isMember(code[last + 2].text) || code[last].is("this", "self")
                || (code[last].text.isTypeName && !code[last + 3].is("(", "{"))
        {
            last += 2
        }
        var open = last + 1
        if code[open].is("<") { open = ((open..<end).last { code[$0].is(">") && code[$0 + 1].is("(") } ?? last) + 1 }
        let qualifier = last > start ? code[last - 2].text : nil
        guard code[open].is("("), open < end else {
            return (lookUp(code[last].text, qualifier: qualifier, at: start), last + 1)
        }
        return (
            call(code[last].text, qualifier: qualifier, arguments: code.arguments(at: open), at: place),
            code.after(open)
        )
    }

    private func call(_ name: String, qualifier: String?, arguments: [Range<Int>], at place: Place) -> Node {
        if name == "of" && qualifier?.hasSuffix("Map") == true || name == "singletonMap" {
            let values = arguments.map(value)
            return map(of: stride(from: 1, to: values.count, by: 2).map { [values[$0 - 1], values[$0]] }, at: place)
        }
        if Evaluator.listMakers.contains(name) { return Node(.list(arguments.map(value)), at: place) }
        if Evaluator.mapMakers.contains(name) || name == "ofEntries" {
            return map(of: arguments.map { value($0).list ?? [] }, at: place)
        }
        if Evaluator.containers.contains(name), arguments.isEmpty {
            return Node(name.hasSuffix("Map") ? .map([]) : .list([]), at: place)
        }
        if Evaluator.wrappers.contains(name) || Evaluator.containers.contains(name), arguments.count == 1 {
            return value(code.split(arguments[0], at: ":").last ?? arguments[0])
        }
        if name == "format", qualifier == "String", let form = arguments.first.map(value) {
            return formatted(form, arguments.dropFirst().map(value))
        }
        // A helper whose whole body is one expression.
        let isOwn = qualifier.map { ["this", "self", "Self"].contains($0) || code.declares(type: $0) } ?? true
        let homes =
            isOwn
            ? [code]
            : qualifier?.isTypeName == true
                ? tree.code(mentioning: name).filter { $0.declares(type: qualifier ?? "") } : []
        let helpers = homes.flatMap { $0.functions(named: name) }
        if helpers.isEmpty, arguments.isEmpty, let member = qualifier.flatMap({ ownMember(name, of: $0) }) {
            return member
        }
        if helpers.isEmpty, name.isTypeName, code.language == .swift { return record(arguments, at: place) }
        guard helpers.count == 1 else { return Node(.opaque, at: place) }
        if let hashes = keyHashes(madeBy: helpers[0]) { return hashes }
        return helpers[0].result.map(entering(helpers[0], with: arguments).value) ?? Node(.opaque, at: place)
    }

    /// A struct, by the labels of its members.
    private func record(_ arguments: [Range<Int>], at place: Place) -> Node {
        guard !arguments.isEmpty, arguments.allSatisfy({ code[$0.lowerBound + 1].is(":") }) else {
            return Node(.opaque, at: place)
        }
        return Node(
            .map(
                arguments.map {
                    Node.Entry(key: code[$0.lowerBound].text, place: place, value: deeper.value($0.dropFirst(2)))
                }), at: place)
    }

    /// The pins of one bundled file, if the function and its own helpers hash the keys of its certificates.
    private func keyHashes(madeBy function: Function) -> Node? {
        let home = function.code
        guard home.mentions("publicKey", "PublicKey") else { return nil }
        let bodies =
            [function.body]
            + function.body.filter { home[$0 + 1].is("(") }.flatMap { home.functions(named: home[$0].text) }.map(\.body)
        let words = Set(bodies.joined().map { home[$0].text.lowercased() })
        guard words.contains("publickey"), words.contains("sha-256") || words.contains("sha256"),
            words.contains(where: { $0.contains("base64") }), !words.contains("filter")
        else { return nil }
        let files = bodies.joined().filter { home[$0].is("raw") }.map { home[$0 + 2].text }.distinct
        let paths = tree.paths.filter {
            $0.folder.fileName == "raw" && files == [$0.fileStem]
        }
        guard paths.count == 1, let file = Files.readIfPossible(paths[0]),
            case let certificates = KeyMaterial.readableCertificates(in: file), !certificates.isEmpty,
            certificates.count < Limits.chainCertificates
        else { return nil }
        return Node(.list(certificates.map { Node(.text($0.pin.base64), at: Place(paths[0])) }), at: Place(paths[0]))
    }

    /// A key that is not known is written as a build variable.
    func map(of pairs: [[Node]], at place: Place) -> Node {
        guard pairs.allSatisfy({ $0.count == 2 }) else { return Node(.opaque, at: place) }
        return Node(
            .map(pairs.map { Node.Entry(key: $0[0].text ?? "$(a key)", place: $0[0].place, value: $0[1]) }), at: place)
    }

    private func collection(_ range: Range<Int>, at place: Place) -> Node {
        let items = code.split(range, at: ",")
        guard items.contains(where: { code.split($0, at: "?").first.map { code.split($0, at: ":").count > 1 } == true })
        else {
            return Node(.list(items.map(value)), at: place)
        }
        let entries = items.map { item -> Node.Entry in
            let key = code.split(item, at: ":").first ?? item
            let isBare =
                key.count == 1 && code[key.lowerBound].kind == .word
                && (code.language == .script || code[key.lowerBound].text.hasPrefix("kTSK"))
            let name = isBare ? code[key.lowerBound].text : Evaluator.strings(value(key))?.first?.text
            let rest = min(key.upperBound + 1, item.upperBound)..<item.upperBound
            return Node.Entry(
                key: name ?? "$(\(code.text(key)))", place: code.place(key.lowerBound),
                value: value(rest.isEmpty ? key : rest))
        }
        return Node(.map(entries), at: place)
    }

    private func interpolated(_ text: String, at position: Int) -> Node {
        var place = code.place(position)
        guard text.contains("$") || text.contains("\\(") else { return Node(.text(text), at: place) }
        var result = text
        for match in text.matches(of: compiledOnce(/\$\{([^}]*)\}|\$(\w+)|\\\(([^)]*)\)/)).reversed() {
            let path = (match.1 ?? match.2 ?? match.3 ?? "").split(separator: ".").map(String.init)
            let node = path.last.map { lookUp($0, qualifier: path.dropLast().last, at: position) }
            guard let node, let part = node.text, tree.spend(part.utf8.count) else {
                return Node(.opaque, at: code.place(position))
            }
            result.replaceSubrange(match.range, with: part)
            if node.place.file != code.file { place = node.place }
        }
        return Node(.text(result), at: place)
    }

    private func lookUp(_ name: String, qualifier: String?, at position: Int) -> Node {
        let unknown = Node(.opaque, at: code.place(position))
        if qualifier == nil, let known = bound[name] { return known }
        if qualifier == "BuildConfig" { return tree.buildField(name) ?? unknown }
        if qualifier == "string" || qualifier == "array" { return tree.resource(name) ?? unknown }
        let isOwn =
            qualifier.map { ["this", "self", "Self", "Companion"].contains($0) || code.declares(type: $0) } ?? true
        if isOwn, let constant = code.constant(name, seenFrom: qualifier == nil ? position : nil) {
            return deeper.value(of: constant)
        }
        // Only what is spelt as a constant, or as a member of a type, is looked for in other files.
        guard qualifier?.first?.isUppercase ?? (name == name.uppercased() || code.language == .c || isGlobal(name))
        else {
            return qualifier.flatMap { ownMember(name, of: $0) } ?? unknown
        }
        let homes = tree.code(mentioning: name).filter { other in
            other.constant(name) != nil
                && qualifier.map {
                    other.declares(type: $0) || $0 == "Companion" || other.file.fileName == $0.dropLast(2) + ".kt"
                } ?? true
        }
        guard homes.count == 1, homes[0].file != code.file || !isOwn, let constant = homes[0].constant(name) else {
            return unknown
        }
        return Evaluator(code: homes[0], tree: tree, depth: depth + 1, needsImmutable: needsImmutable).value(
            of: constant)
    }

    /// In Swift, a name that this file only reads, and that one other file declares outside any type.
    private func isGlobal(_ name: String) -> Bool {
        guard code.language == .swift,
            code.uses[name, default: []].allSatisfy({
                !code[$0 - 1].is("let", "var", "for") && !code[$0 + 1].is(":", "in", "=")
            })
        else { return false }
        return tree.files(mentioning: "\nlet " + name, kind: "code", where: SourceTree.isCode).count == 1
    }

    /// With what is put in it, if that is done once and always.
    private func value(of constant: Constant) -> Node {
        let unknown = Node(.opaque, at: code.place(constant.position))
        guard constant.isImmutable || !(needsImmutable || isSetElsewhere(constant)) else { return unknown }
        let first = value(constant.value)
        guard !constant.fillings.isEmpty else { return first }
        let outer = code.conditions(around: constant.position).count + code.loops(around: constant.position).count
        guard
            constant.fillings.allSatisfy({ code.conditions(around: $0).count + code.loops(around: $0).count == outer })
        else { return unknown }
        let added = constant.fillings.map { code.arguments(at: $0 + 1).map(value) }
        if let items = first.list, added.allSatisfy({ $0.count == 1 }) {
            return Node(.list(items + added.joined()), at: first.place)
        }
        guard let entries = first.entries, let more = map(of: added, at: first.place).entries else { return unknown }
        return Node(.map(entries + more), at: first.place)
    }
}

extension String {
    /// `Config`, and not `config` or `CONFIG`.
    var isTypeName: Bool { first?.isUppercase == true && contains(where: \.isLowercase) }
}
