import Documents
import Model
import PinReading
import Support
import Verdicts

/// One file of code, with what the readers of all pinning libraries share.
package struct CodeReader {
    package let code: Code
    package let tree: SourceTree

    package init(code: Code, tree: SourceTree) {
        self.code = code
        self.tree = tree
    }

    package var evaluator: Evaluator { Evaluator(code: code, tree: tree) }

    /// Where a release build uses one of these words. Imports do not count.
    package func live(_ words: String...) -> [Int] { live(words) }

    package func live(_ words: [String]) -> [Int] {
        words.flatMap { code.uses[$0, default: []] }.sorted().filter { !code.isImport(at: $0) && !evaluator.isDead($0) }
    }

    /// Where it calls one of them.
    package func calls(_ words: String...) -> [Int] {
        live(words).filter { code[$0 + 1].is("(") && code.function(at: $0) == nil }
    }

    /// What follows `name:`, wherever the file has that.
    package func arguments(_ name: String) -> [Node] {
        live(name).filter { code[$0 + 1].is(":") }.map { evaluator.value(code.expression(from: $0 + 2)) }
    }

    /// The stand-in for pinning whose hosts or pins cannot be seen.
    package func open(_ client: Client, at place: Place, _ what: String) -> PinSource {
        var draft = SourceDraft(file: code.file, client: client)
        draft.leaveOpen(at: place, what)
        return draft.finish()
    }

    /// One gap for the first of `signs`, if there is any. `comparesCertificates` says that its hashes are of whole
    /// certificates.
    package func gap(atFirstOf signs: [Int], _ what: String, comparesCertificates: Bool = false) -> [PinSource] {
        guard let first = signs.min() else { return [] }
        var draft = SourceDraft(file: code.file, client: .generic)
        draft.leaveOpen(at: code.place(first), what)
        draft.nearby = NearbyPins(areCertificates: comparesCertificates)
        return [draft.finish()]
    }
}
