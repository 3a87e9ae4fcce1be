import Documents
import PinReading
import SourceScan
import Support
import Verdicts

/// Follows one `CertificatePinner.Builder` through chains, variables, scope functions and helpers, and collects what
/// is added to it. Wherever it goes out of sight, it may get any pins.
struct BuilderWalk {
    struct Addition {
        let place: Place
        /// Nil if it is unknown.
        var host: String?
        /// Nil if any of them is unknown.
        var pins: [Node]?
        var condition: String = ""

        var isKnown: Bool { host != nil && pins != nil }
    }

    /// The code that is being read, with its bound names and the conditions under which it was called.
    struct Scope {
        var evaluator: Evaluator
        var conditions: [String] = []

        var code: Code { evaluator.code }
    }

    /// What one round of a loop is charged against the tree's budget.
    private static let roundCost: Int = 50

    private(set) var additions: [Addition] = []
    private var isBuilt: Bool = false

    /// `builder` is the position of the word `Builder` in its constructor's call.
    init(from builder: Int, in scope: Scope) {
        let code = scope.code
        let start = code[builder - 1].is(".") ? code.receiverStart(before: builder - 1) : builder
        follow(from: code[start - 1].is("new") ? start - 1 : start, to: code.after(builder + 1), as: nil, in: scope)
    }

    /// Each round of the loops around `index`. None if it never runs, and nil if there are too many.
    static func scopes(at index: Int, in outer: Scope) -> [Scope]? {
        guard !outer.evaluator.isDead(index) else { return [] }
        var scopes = [
            Scope(
                evaluator: outer.evaluator, conditions: outer.conditions + outer.evaluator.openConditions(around: index)
            )
        ]
        for loop in outer.code.loops(around: index) {
            scopes = scopes.flatMap { scope in
                let collection = scope.evaluator.value(loop.collection)
                let pairs = collection.entries?.map {
                    Node(.list([Node(.text($0.key), at: $0.place), $0.value]), at: $0.place)
                }
                return (collection.list ?? pairs ?? [Node(.opaque, at: collection.place)]).map { item in
                    var round = scope
                    let parts = loop.names.count == 1 ? [item] : item.list ?? []
                    for (position, name) in loop.names.enumerated() {
                        round.evaluator.bound[name] =
                            parts.count == loop.names.count ? parts[position] : Node(.opaque, at: item.place)
                    }
                    return round
                }
            }
            guard outer.evaluator.tree.spend(scopes.count * roundCost) else { return nil }
        }
        return scopes
    }

    /// The builder is the expression from `start` to `end`. `name` is the variable that it was read from.
    private mutating func follow(
        from start: Int, to end: Int, as name: String?, isGivenBack: Bool = false, in scope: Scope
    ) {
        let code = scope.code
        guard scope.evaluator.depth < Evaluator.deepest, scope.evaluator.tree.spend(BuilderWalk.roundCost) else {
            return addUnknown(at: start, in: scope)
        }
        var inner = scope
        inner.evaluator = scope.evaluator.deeper
        var next = end
        while case let dot = next + (next..<next + 2).prefix(while: { code[$0].is("?", "!") }).count, code[dot].is("."),
            code[dot + 2].is("(", "{")
        {
            if code[dot + 1].is("build", "Build") { return isBuilt = true }
            call(at: dot + 1, in: inner)
            next = code.after(dot + 2)
        }
        if code[start - 1].is("=") {
            let target = BuilderWalk.variable(assignedAt: start - 1, in: code)
            if let target, code[target].text == name { return }
            // A field that is set through another object, or a function's result, is out of sight.
            guard let target, !code[target - 1].is(".") || code[target - 2].is("this") else {
                return isGivenBack ? () : followResult(at: start, in: inner)
            }
            let block = code[target - 1].is(".") ? nil : code.parent[target]
            let isDeclared = code[target - 1].kind == .word && code[target - 1].line == code[target].line
            followUses(
                of: code[target].text,
                in: isDeclared ? block.map(code.inside) ?? code.tokens.indices : code.tokens.indices, scope: inner)
            // Other files can reach a field.
            let isField = !isDeclared || code.functions(around: target).isEmpty
            guard isField, !code[code.statementStart(of: target)].is("private") else { return }
            let name = code[target].text
            let isShared = scope.evaluator.tree.code(mentioning: name).contains { other in
                other.file != code.file
                    && other.uses[name, default: []].contains { other[$0 - 1].is(".") || other[$0 + 2].is("add") }
            }
            if isShared || !isBuilt { addUnknown(at: target, in: scope) }
        } else if let open = code.parent[start], code[open].is("("), code[start - 1].is("(", ",") {
            followArgument(at: start, of: open, in: inner)
        } else if !isGivenBack, code[start - 1].is("return") || name == nil {
            followResult(at: start, in: inner)
        } else if !isGivenBack, next == end {
            addUnknown(at: start, in: scope)
        }
    }

    /// One call on the builder, whose name is at `position`.
    private mutating func call(at position: Int, in scope: Scope) {
        let code = scope.code
        let open = position + 1
        switch code[position].text {
        case "add", "Add": add(at: position, in: scope)
        case "apply", "run": followThis(in: code.inside(open), scope: scope)
        case "also", "let":
            followUses(
                of: code.lambdaParameters(at: open).first ?? "it", in: code.inside(open), isGivenBack: true,
                scope: scope)
        default:
            guard let helper = extensionFunction(named: code[position].text, in: scope) else {
                return addUnknown(at: position, in: scope)
            }
            for called in entering(helper, at: position, from: scope) { followThis(in: helper.body, scope: called) }
        }
    }

    private mutating func followUses(of name: String, in range: Range<Int>, isGivenBack: Bool = false, scope: Scope) {
        let code = scope.code
        for use in code.uses[name, default: []]
        where range.contains(use) && !code[use + 1].is("=", ":", "->", "=>", ";")
            || (range.contains(use) && code[use - 1].is("return", "="))
        {
            let isLambdaParameter = code.parent[use].map { code[$0].is("{") && code[use + 1].is(",") } == true
            guard !isLambdaParameter, !code[use - 1].is(".") || code[use - 2].is("this") else { continue }
            follow(
                from: code[use - 1].is(".") ? use - 2 : use, to: use + 1, as: name, isGivenBack: isGivenBack, in: scope)
        }
    }

    /// In `range`, the builder is the implicit receiver.
    private mutating func followThis(in range: Range<Int>, scope: Scope) {
        let code = scope.code
        for index in range where code[index].kind == .word && !code[index - 1].is(".") {
            let isCall = code[index + 1].is("(") && !code[index].is("if", "for", "while", "when")
            if code[index].is("this") {
                if !code[index + 1].is(".") || code[index + 3].is("(", "{") {
                    follow(from: index, to: index + 1, as: "this", isGivenBack: true, in: scope)
                }
            } else if isCall, code[index].is("add") || extensionFunction(named: code[index].text, in: scope) != nil {
                call(at: index, in: scope)
                follow(from: index, to: code.after(index + 1), as: "this", isGivenBack: true, in: scope)
            }
        }
    }

    private mutating func followArgument(at start: Int, of open: Int, in scope: Scope) {
        let code = scope.code
        let block = code.after(open)
        if code[open - 1].is("with", "fold"), code[block].is("{") {
            if code[open - 1].is("with") {
                followThis(in: code.inside(block), scope: scope)
            } else {
                followUses(
                    of: code.lambdaParameters(at: block).first ?? "it", in: code.inside(block), isGivenBack: true,
                    scope: scope)
            }
            let whole = code[open - 2].is(".") ? code.receiverStart(before: open - 2) : open - 1
            let endsBuilt = code[code.after(block) - 4].is("build")
            return endsBuilt
                ? ()
                : follow(
                    from: whole, to: code.after(block), as: "", isGivenBack: !code[whole - 1].is("=", "return"),
                    in: scope)
        }
        let helpers = scope.evaluator.tree.functions(named: code[open - 1].text, calledFrom: code)
        guard helpers.count == 1, let position = code.arguments(at: open).firstIndex(where: { $0.contains(start) }),
            position < helpers[0].parameters.count
        else {
            return addUnknown(at: start, in: scope)
        }
        for called in entering(helpers[0], at: open - 1, from: scope) {
            followUses(of: helpers[0].parameters[position].name, in: helpers[0].body, isGivenBack: true, scope: called)
        }
        if code[block].is(".") { follow(from: open - 1, to: block, as: "", isGivenBack: true, in: scope) }
    }

    /// The builder is returned unbuilt, so each caller may add to it.
    private mutating func followResult(at start: Int, in scope: Scope) {
        let callers = scope.code.functions(around: start).first.map(scope.evaluator.tree.callers) ?? []
        guard callers.count == 1, let (code, position) = callers.first else { return addUnknown(at: start, in: scope) }
        let evaluator = Evaluator(code: code, tree: scope.evaluator.tree, depth: scope.evaluator.depth + 1)
        let whole = code[position - 1].is(".") ? code.receiverStart(before: position - 1) : position
        follow(from: whole, to: code.after(position + 1), as: nil, in: Scope(evaluator: evaluator))
    }

    private mutating func entering(_ function: Function, at position: Int, from scope: Scope) -> [Scope] {
        guard let rounds = BuilderWalk.scopes(at: position, in: scope), scope.evaluator.depth < Evaluator.deepest else {
            addUnknown(at: position, in: scope)
            return []
        }
        return rounds.map {
            Scope(
                evaluator: $0.evaluator.entering(function, with: scope.code.arguments(at: position + 1)),
                conditions: $0.conditions)
        }
    }

    private func extensionFunction(named name: String, in scope: Scope) -> Function? {
        let found = scope.evaluator.tree.code(mentioning: "CertificatePinner").flatMap { $0.functions(named: name) }
            .filter { $0.receiver == "Builder" }
        return found.count == 1 ? found[0] : nil
    }

    private mutating func add(at call: Int, in scope: Scope) {
        guard let rounds = BuilderWalk.scopes(at: call, in: scope) else { return addUnknown(at: call, in: scope) }
        let code = scope.code
        additions += rounds.map { round in
            let values = code.arguments(at: call + 1).map {
                round.evaluator.value(code[$0.lowerBound + 1].is("=") ? $0.dropFirst(2) : $0)
            }
            return Addition(
                place: code.place(call), host: values.first?.text.flatMap { $0.holdsBuildVariable ? nil : $0 },
                pins: Evaluator.strings(Node(.list(Array(values.dropFirst())), at: code.place(call))),
                condition: round.conditions.distinct.joined(separator: " and "))
        }
    }

    /// The builder cannot be followed past `position`, so it may get any host and any pins there.
    private mutating func addUnknown(at position: Int, in scope: Scope) {
        if !scope.evaluator.isDead(position) { additions.append(Addition(place: scope.code.place(position))) }
    }

    /// The position of the variable to the left of the `=` at `sign`. Nil if that is a function's.
    private static func variable(assignedAt sign: Int, in code: Code) -> Int? {
        let head = code.statementStart(of: sign)..<sign
        guard !head.contains(where: { code[$0].is("fun", "get", ")") }) else { return nil }
        return head.first { code[$0].is(":") }.map { $0 - 1 } ?? sign - 1
    }
}
