import Support

/// Finding functions and their callers across a tree. Names alone do not tell which function a call means, so any
/// doubt gives none.
extension SourceTree {
    /// The caller's own, if it has one of that name.
    package func functions(named name: String, calledFrom caller: Code) -> [Function] {
        let local = caller.functions(named: name)
        return local.isEmpty ? code(mentioning: name).flatMap { $0.functions(named: name) } : local
    }

    /// The positions of the function's name in each call.
    package func callers(of function: Function) -> [(code: Code, position: Int)] {
        let name = function.name
        let files = code(mentioning: name)
        let isUnique = files.flatMap { $0.functions(named: name) }.count == 1
        guard function.code.functions(named: name).count == 1 else { return [] }
        let uses = files.flatMap { code in
            code.uses[name, default: []].filter { position in
                let qualifier = code[position - 1].is(".") ? code[position - 2].text : nil
                let isMeant =
                    isUnique || qualifier.map(function.code.declares(type:)) ?? (code.file == function.code.file)
                return isMeant && code.function(at: position) == nil && !code.isImport(at: position)
            }
            .map { (code: code, position: $0) }
        }
        // A function that is handed on as a value may be called with anything.
        return uses.contains { $0.code[$0.position - 1].is(":") && $0.code[$0.position - 2].is(":") }
            ? [] : uses.filter { $0.code[$0.position + 1].is("(") }
    }
}
