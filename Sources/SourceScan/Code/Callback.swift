import PKI
import Support

/// The body of a callback that decides on a server's certificate, with the functions that it calls.
package struct Callback {
    private static let keyWords: [String] = ["publickey", "spki"]
    private static let certificateWords: [String] = [
        "fingerprint", "thumbprint", "certhash", "rawdata", "rawcertdata", "getencoded", "sha256", "messagedigest",
        "pinned",
    ]
    /// Only functions named like these are looked for in other files.
    private static let helperWords: [String] = ["valid", "verif", "check", "pin", "cert", "trust", "hash", "match"]
    private static let logs: [String] = ["Log", "Timber"]
    private static let mostFunctions: Int = 24

    package private(set) var comparesKeys: Bool = false
    private(set) var comparesCertificates: Bool = false
    /// The files that its code is in.
    package private(set) var files: Set<String> = []

    package var narrowsTrust: Bool { comparesKeys || comparesCertificates }

    /// What runs only in a `catch`, after the system has refused the chain, can only add trust.
    package init(_ body: Range<Int>, in reader: CodeReader, withFallbacks: Bool = false) {
        var pending = [(code: reader.code, body: body)]
        var seen: Set<String> = []
        while let (code, range) = pending.popLast() {
            files.insert(code.file)
            let fallbacks = withFallbacks ? [] : Callback.fallbacks(in: range, of: code)
            for index in range where code[index].kind != .string && !fallbacks.contains(where: { $0.contains(index) }) {
                let word = code[index].text.lowercased()
                comparesKeys = comparesKeys || Callback.keyWords.contains(where: word.contains)
                comparesCertificates =
                    comparesCertificates || Callback.certificateWords.contains(where: word.contains)
                    || Callback.isComparison(at: index, in: code)
                guard code[index].kind == .word, code[index + 1].is("(") || range.count <= 3,
                    !code[index].is("checkServerTrusted"),
                    seen.count < Callback.mostFunctions
                else { continue }
                let callees = code.functions(named: code[index].text).filter { !$0.body.overlaps(range) }
                let helpers =
                    callees.isEmpty ? Callback.helpers(calledAt: index, in: code, tree: reader.tree) : callees
                pending += helpers.filter { seen.insert("\($0.code.file) \($0.position)").inserted }.map {
                    ($0.code, $0.body)
                }
            }
        }
    }

    /// The `catch` of each `try` that asks the system, and what follows if that `try` returns.
    private static func fallbacks(in range: Range<Int>, of code: Code) -> [Range<Int>] {
        range.filter { code[$0].is("catch") && code[$0 + 1].is("(") }.compactMap { position in
            guard let open = code.partner[position - 1],
                code.inside(open).contains(where: { code[$0].is("checkServerTrusted") })
            else { return nil }
            let returns = code.inside(open).suffix(2).contains { code[$0].is("return") }
            let end = code.parent[position].map { code.inside($0).upperBound } ?? range.upperBound
            return returns ? position..<max(position, end) : code.inside(code.after(position + 1))
        }
    }

    /// A function of another file: one of a type that the call names, or one that is named like a check.
    private static func helpers(calledAt index: Int, in code: Code, tree: SourceTree) -> [Function] {
        let name = code[index].text
        if code[index - 1].is("."), case let type = code[index - 2].text, type.isTypeName,
            !logs.contains(where: type.contains)
        {
            return tree.files(mentioning: type, kind: "code", where: SourceTree.isCode).filter { file in
                ["object ", "class "].contains { file.bytes[...].find($0 + type) != nil }
            }.compactMap(tree.code(in:)).flatMap { $0.functions(named: name) }
        }
        guard helperWords.contains(where: name.lowercased().contains) else { return [] }
        return tree.code(mentioning: name).flatMap { $0.functions(named: name) }
    }

    /// `chain[0].equals(ours)`, `cert.der` and the like.
    private static func isComparison(at index: Int, in code: Code) -> Bool {
        if code[index].is("encoded", "der", "pem", "sha1", "raw", "pubkey"), code[index - 1].is(".") { return true }
        let isCall =
            code[index].is("equals", "Equals", "contains", "Contains", "SequenceEqual") && code[index + 1].is("(")
        let isOperator =
            code[index].is("==", "!=")
            || (code[index].is("in") && code.parent[index].map { code[$0 - 1].is("for", "foreach") } != true)
        guard isCall || isOperator else { return false }
        let sides =
            isCall
            ? [index - 2] + code.inside(index + 1).suffix(1) : [index - (code[index - 1].is("!") ? 2 : 1), index + 1]
        guard
            !sides.contains(where: {
                code[$0].kind == .string || code[$0].is("null", "nil") || code[$0].text.first?.isNumber == true
            })
        else { return false }
        return sides.contains {
            code[$0].is("]") || (code[$0].is(")") && code[$0 - 2].is("first", "last"))
                || (!code[$0 + 1].is(".") || $0 < index)
                    && code[$0].text.lowercased().firstMatch(of: compiledOnce(/cert(ificate)?s?$|^(c|it|crt|leaf)$/))
                        != nil
        }
    }
}

extension CodeReader {
    /// Notes code that can only add trust, so that the hashes which it compares are not taken for pins.
    package func noteOnlyAddsTrust(_ body: Range<Int>) {
        guard case let callback = Callback(body, in: self, withFallbacks: true), callback.narrowsTrust else { return }
        tree.filesThatRefuseNothing.formUnion(callback.files)
    }
}
