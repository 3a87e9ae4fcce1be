/// All the DEX files of one package, and the bound on the work that they can cause.
final class DexProgram {
    /// OkHttp 3, 4 and 5 have this text in the constructor of a pin, and it survives every renaming.
    static let marker: String = "pins must start with"

    let files: [DexFile]
    /// How many more steps the interpreter may take.
    private var steps: Int = 1_000_000
    /// How many more instructions may be looked at in search of callers. Sound files need a few passes.
    private var scanning: Int
    private var definitions: [String: DexFile.Definition?] = [:]

    init(_ files: [DexFile]) {
        self.files = files
        scanning = 8 * files.reduce(1) { $0 + $1.bytes.count }
    }

    var isExhausted: Bool { steps <= 0 || scanning <= 0 }

    /// False once the steps are used up.
    func spend(_ work: Int) -> Bool {
        steps -= work
        return steps > 0
    }

    func definition(of type: String) -> DexFile.Definition? {
        if let known = definitions[type] { return known }
        let found = files.lazy.compactMap { $0.definition(of: type) }.first
        definitions[type] = .some(found)
        _ = spend(found?.bodies.count ?? 0)
        return found
    }

    /// The code that a call of `method` on an object of `type` runs.
    func body(of method: DexFile.Method, in type: String? = nil) -> DexFile.Body? {
        let deepestHierarchy = 8
        for owner in sequence(first: type ?? method.owner, next: { self.definition(of: $0)?.superclass }).prefix(
            deepestHierarchy)
        {
            let wanted = DexFile.Method(
                owner: owner, name: method.name, parameters: method.parameters, result: method.result)
            guard let bodies = definition(of: owner)?.bodies, let index = bodies.first?.file.index(of: wanted) else {
                continue
            }
            if let body = bodies.first(where: { $0.index == index }) { return body }
        }
        return nil
    }

    /// The methods that hold the marker.
    func pinConstructors() -> [DexFile.Body] {
        files.flatMap { file in
            let markers = file.strings(startingWith: DexProgram.marker)
            return markers.isEmpty ? [] : bodies(in: file) { $0.stringIndex.map(markers.contains) == true }
        }
    }

    /// For each of `methods`, the methods that call it.
    func callers(of methods: [DexFile.Method]) -> [DexFile.Method: [DexFile.Body]] {
        var callers: [DexFile.Method: [DexFile.Body]] = [:]
        for file in files {
            let wanted = Dictionary(methods.compactMap { method in file.index(of: method).map { ($0, method) } }) {
                first, _ in first
            }
            guard !wanted.isEmpty else { continue }
            for body in bodies(in: file, with: { $0.isCall && wanted[$0[1]] != nil }) {
                for called in Set(body.instructions.filter(\.isCall).compactMap { wanted[$0[1]] }) {
                    callers[called, default: []].append(body)
                }
            }
        }
        return callers
    }

    private func bodies(in file: DexFile, with isWanted: (Instruction) -> Bool) -> [DexFile.Body] {
        var found: [DexFile.Body] = []
        for position in 0..<file.classCount where scanning > 0 {
            let definition = file.definition(at: position, withNames: false)
            scanning -= 1 + definition.members
            for body in definition.bodies where scanning > 0 {
                scanning -= 1 + body.length
                if body.instructions.contains(where: isWanted) { found.append(body) }
            }
        }
        return found
    }
}
