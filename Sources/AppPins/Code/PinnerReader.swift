import Documents
import Model
import Support
import System
import Verdicts

/// OkHttp's and Ktor's `CertificatePinner.Builder`, in Kotlin and Java. Each builder is a source of its own.
struct PinnerReader {
    private struct Addition {
        let builder: Int
        let place: Place
        let host: String?
        /// Nil if any of them is unknown.
        let pins: [Node]?
        let condition: String
    }

    let code: Code
    let tree: SourceTree

    func sources() -> [PinSource] {
        let builders = code.uses["CertificatePinner", default: []].filter {
            code[$0 + 2].is("Builder") && code[$0 + 3].is("(")
        }
        let additions = builders.flatMap(additions)
        // Production and staging pins in two branches must never be pooled: that would hide a lockout.
        let branching = Set(
            additions.grouped(by: \.host).filter { Set($0.map(\.condition)).count > 1 }.compactMap { $0[0].host })
        return additions.grouped(by: \.builder).map { own in
            var draft = SourceDraft(file: code.file, client: .okHttp)
            for same in own.grouped(by: \.host) {
                guard let host = same[0].host else {
                    draft.leaveOpen(at: same[0].place, "which hosts and pins this CertificatePinner gets")
                    continue
                }
                var policy = Policy(
                    pattern: draft.pattern(host.punycoded, includeSubdomains: false, at: same[0].place),
                    place: same[0].place)
                let written = branching.contains(host) ? [] : same.flatMap { $0.pins ?? [] }
                policy.pins = written.compactMap {
                    draft.pin($0.text ?? "", level: .any, at: $0.place, host: policy.pattern.written)
                }
                policy.hasUndecidedPins = branching.contains(host) || same.contains { $0.pins == nil }
                policy.lists = written.isEmpty && !policy.hasUndecidedPins ? [] : [.any]
                let conditions = same.map(\.condition).filter { !$0.isEmpty }.distinct
                policy.condition = conditions.isEmpty ? nil : listed(conditions, joiner: "or")
                if policy.hasUndecidedPins {
                    draft.undecided(
                        at: same[0].place, host: policy.pattern.written,
                        "which pins \(host) gets\(policy.condition.map { ": that depends on \($0)" } ?? "")")
                }
                draft.add(policy)
            }
            return draft.finish()
        }
    }

    private func additions(of builder: Int) -> [Addition] {
        var calls: [Int] = []
        var next = code.inside(builder + 3).upperBound + 1
        var isBuilt = false
        while code[next].is("."), code[next + 2].is("(", "{") {
            if code[next + 1].is("add") { calls.append(next + 1) }
            if code[next + 2].is("{") {
                calls += code.inside(next + 2).filter {
                    code[$0].is("add") && (!code[$0 - 1].is(".") || code[$0 - 2].is("it", "this", ")"))
                }
            }
            isBuilt = isBuilt || code[next + 1].is("build")
            next = code.inside(next + 2).upperBound + 1
        }
        var escapes = !isBuilt
        if !isBuilt, let sign = (max(0, builder - 4)..<builder).last(where: { code[$0].is("=") }) {
            let name = code[sign - 1].is("Builder") ? sign - 5 : sign - 1
            let uses = code.uses[code[name].text, default: []].filter { $0 != name }
            escapes = uses.contains { !code[$0 + 1].is(".") || !code[$0 + 2].is("add", "build") }
            for use in uses {
                var link = use + 1
                while code[link].is("."), code[link + 1].is("add") {
                    calls += [link + 1]
                    link = code.inside(link + 2).upperBound + 1
                }
            }
        }
        // A builder that is handed to other code may get any pins there.
        let unseen =
            escapes ? [Addition(builder: builder, place: code.place(builder), host: nil, pins: nil, condition: "")] : []
        return unseen + calls.filter { code[$0 + 1].is("(") }.flatMap { additions(at: $0, builder: builder) }
    }

    private func additions(at call: Int, builder: Int) -> [Addition] {
        let unknown = [Addition(builder: builder, place: code.place(call), host: nil, pins: nil, condition: "")]
        var scopes: [[String: Node]] = [[:]]
        var conditions: [String] = []
        for header in headers(around: call).reversed() {
            if let (names, source) = loop(header) {
                var grown: [[String: Node]] = []
                for scope in scopes {
                    let collection = Evaluator(code: code, tree: tree, bound: scope).value(source)
                    let rows =
                        collection.list?.map { [$0] } ?? collection.entries?.map {
                            [Node(.text($0.key), at: $0.place), $0.value]
                        } ?? [names.map { _ in collection.unknown }]
                    grown += rows.map { scope.merging(zip(names, $0)) { $1 } }
                }
                guard tree.spend(grown.count * 50) else { return unknown }
                scopes = grown
            } else if let condition = condition(header) {
                if ["BuildConfig.DEBUG", "not !BuildConfig.DEBUG"].contains(condition) { return [] }
                if !["!BuildConfig.DEBUG", "not BuildConfig.DEBUG"].contains(condition) {
                    conditions.append(condition)
                }
            }
        }
        return scopes.map { scope in
            let values = code.split(code.inside(call + 1), at: ",").map(
                Evaluator(code: code, tree: tree, bound: scope).value)
            return Addition(
                builder: builder, place: code.place(call),
                host: values.first?.text.flatMap { $0.holdsBuildVariable ? nil : $0 },
                pins: Evaluator.strings(Node(.list(Array(values.dropFirst())), at: code.place(call))),
                condition: conditions.joined(separator: " and "))
        }
    }

    /// The positions where each block or bare statement around `index` begins, innermost first.
    private func headers(around index: Int) -> [Int] {
        sequence(first: index) { code.parent[$0] }.prefix(Limits.nesting).flatMap { position -> [Int] in
            var start = position
            while code[start - 1].is("."), start > 1 {
                start = code[start - 2].is(")") ? (code.partner[start - 2] ?? 1) - 1 : start - 2
            }
            if code[position].is("{", "(") { return [position] }
            return [start]
        }
    }

    /// The variables and the collection of the loop whose body begins at `body`.
    private func loop(_ body: Int) -> (names: [String], source: Range<Int>)? {
        if code[body - 1].is(")"), let open = code.partner[body - 1], code[open - 1].is("for"),
            let mark = code.inside(open).last(where: { code[$0].is("in") })
                ?? code.inside(open).first(where: { code[$0].is(":") })
        {
            let names = (open + 1..<mark).filter { code[$0].kind == .word }.map { code[$0].text }
            return (code[open + 1].is("(") ? names : names.suffix(1), mark + 1..<body - 1)
        }
        guard code[body].is("{", "("), code[body - 1].is("forEach"), body > 3 else { return nil }
        var start = body - 2
        repeat {
            start = code[start - 1].is(")") ? (code.partner[start - 1] ?? 1) - 2 : start - 2
        } while start > 0 && code[start].is(".")
        let arrow = code.inside(body).prefix(8).first { code[$0].is("->") }
        return (
            arrow.map { (body + 1..<$0).filter { code[$0].kind == .word }.map { code[$0].text } } ?? ["it"],
            max(0, min(start + 1, body - 2))..<body - 2
        )
    }

    /// The condition under which the code at `body` runs, if it has one.
    private func condition(_ body: Int) -> String? {
        if code[body - 1].is(")"), let open = code.partner[body - 1], code[open - 1].is("if") {
            return code.text(code.inside(open))
        }
        if code[body - 1].is("else") {
            guard code[body - 2].is("}"), let block = code.partner[body - 2], code[block - 1].is(")"),
                let open = code.partner[block - 1]
            else { return "the branch at line \(code[body].line)" }
            return "not " + code.text(code.inside(open))
        }
        guard let block = code.parent[body], code[block].is("{") else { return nil }
        let keyword = code[block - 1].is(")") ? (code.partner[block - 1] ?? 0) - 1 : block - 1
        let label = (block..<body).last { code[$0].is("->", "case", "default") && code.parent[$0] == block }
        return code[keyword].is("when", "switch") ? "the case at line \(code[label ?? body].line)" : nil
    }
}

extension Node {
    fileprivate var unknown: Node { Node(.opaque, at: place) }
}
