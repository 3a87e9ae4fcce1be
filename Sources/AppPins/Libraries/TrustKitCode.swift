import Documents
import SourceScan
import Verdicts

/// TrustKit's dictionary. It is put in its Info.plist form, with what is unknown written as a build variable.
enum TrustKitCode: PinningLibrary {
    static let signs: [String] = ["TSKPinnedDomains"]

    static func sources(in reader: CodeReader) -> [PinSource] {
        func plist(_ node: Node, key: String = "") -> Node {
            if case .opaque = node.value {
                let variable = Node(.text("$(run time)"), at: node.place)
                return key == "TSKPublicKeyHashes" ? Node(.list([variable]), at: node.place) : variable
            }
            if let items = node.list { return Node(.list(items.map { plist($0) }), at: node.place) }
            let entries = node.entries?.map { entry in
                let name =
                    entry.key.hasPrefix("kTSKExclude")
                    ? TrustKitPins.exclusionKey
                    : entry.key.hasPrefix("kTSK") ? String(entry.key.dropFirst()) : entry.key
                let isSettled = key != "domains" || entry.value.entries != nil
                return Node.Entry(
                    key: isSettled ? name : "$(settings of \(name))", place: entry.place,
                    value: plist(entry.value, key: name))
            }
            return entries.map { Node(.map($0), at: node.place) } ?? node
        }
        let spelt = reader.code.tokens.indices.filter {
            reader.code[$0].kind == .string && reader.code[$0].text == "TSKPinnedDomains" && reader.code[$0 + 1].is(":")
        }
        // `settings[kTSKPinnedDomains]` with nothing assigned only reads them.
        let uses = reader.live("kTSKPinnedDomains").filter {
            !reader.code[$0 + 1].is("]") || reader.code[$0 + 2].is("=") || reader.code[$0 - 1].is(":")
        }
        return (uses + spelt.filter { !reader.evaluator.isDead($0) }).map { index in
            let place = reader.code.place(index)
            let given = reader.code.expression(from: index + 2)
            let domains = filledByKey(given, in: reader) ?? reader.evaluator.value(given)
            guard reader.code[index + 1].is(":"), domains.entries != nil else {
                return reader.open(
                    .trustKit, at: place, "which domains TrustKit gets: they are put together at run time")
            }
            let settings = Node(
                .map([Node.Entry(key: "TSKPinnedDomains", place: place, value: plist(domains, key: "domains"))]),
                at: place)
            return TrustKitPins.source(in: settings).under(reader.evaluator.openConditions(around: index))
        }
    }

    /// A dictionary that starts empty, and is filled by `name[key] = value`, also in loops. Nil for any other.
    private static func filledByKey(_ given: Range<Int>, in reader: CodeReader) -> Node? {
        let code = reader.code
        guard given.count == 1,
            case let uses = code.uses[code[given.lowerBound].text, default: []].filter({ $0 != given.lowerBound })
        else { return nil }
        let fillings = uses.filter { code[$0 + 1].is("[") && code[code.after($0 + 1)].is("=") }
        guard !fillings.isEmpty, uses.count == fillings.count + 1, code[uses[0] - 1].is("var"),
            !(uses[0]..<fillings[0]).contains(where: {
                code[$0].kind == .string || code[$0].is("guard", "continue", "where")
            })
        else { return nil }
        var entries: [Node.Entry] = []
        for use in fillings {
            guard let scopes = BuilderWalk.scopes(at: use, in: BuilderWalk.Scope(evaluator: reader.evaluator)) else {
                return nil
            }
            for scope in scopes {
                guard scope.conditions.isEmpty, case let key = scope.evaluator.value(code.inside(use + 1)),
                    let host = key.text
                else { return nil }
                entries.append(
                    Node.Entry(
                        key: host, place: key.place,
                        value: scope.evaluator.value(code.expression(from: code.after(use + 1) + 1))))
            }
        }
        return Node(.map(entries), at: code.place(uses[0]))
    }
}
