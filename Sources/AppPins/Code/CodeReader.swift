import Documents
import Support
import Verdicts

/// One file of code, with what the readers of all pinning libraries share.
struct CodeReader {
    let code: Code
    let tree: SourceTree

    var evaluator: Evaluator { Evaluator(code: code, tree: tree) }

    /// What follows `name:`, wherever the file has that.
    func arguments(_ name: String) -> [Node] {
        code.uses[name, default: []].filter { code[$0 + 1].is(":") }.map {
            evaluator.value(code.expression(from: $0 + 2))
        }
    }

    /// The stand-in for pinning whose hosts or pins cannot be seen.
    func open(_ client: Client, at place: Place, _ what: String) -> PinSource {
        var draft = SourceDraft(file: code.file, client: client)
        draft.leaveOpen(at: place, what)
        return draft.finish()
    }
}
