import SourceScan
import Support

/// Runs a method on constants, to see which hosts and pins arrive at OkHttp. It forks at a branch that it cannot
/// decide, and calls only what leads to a pin or is a small helper.
final class Interpreter {
    struct Outcome: Hashable {
        let value: DexValue
        let heap: Heap
    }

    private static let deepestCall: Int = 12
    private static let longestHelper: Int = 300
    /// Steps for one call of a helper, and for one method that leads to a pin.
    private static let helperSteps: Int = 2000
    private static let rootSteps: Int = 100_000
    private static let objectsPerStep: Int = 128
    /// A loop whose end is not known is left after this many rounds on one path.
    private static let mostForks: Int = 2

    private let program: DexProgram
    private let constructors: [DexFile.Method: DexFile.Body]
    /// The methods that lead to a constructor.
    var relevant: Set<DexFile.Method> = []
    private var statics: [String: (fields: [String: DexValue], heap: Heap)] = [:]
    /// The static fields that the class initialiser which is being run has set.
    private var written: [DexFile.Field: DexValue] = [:]

    init(_ program: DexProgram, constructors: [DexFile.Body]) {
        self.program = program
        self.constructors = Dictionary(constructors.map { ($0.method, $0) }) { first, _ in first }
    }

    /// The pins of each path through a method whose arguments are unknown. Nil if there are too many paths.
    func pins(addedBy body: DexFile.Body) -> [[DexPin]]? {
        written = [:]
        return run(body, arguments: [], heap: Heap(), depth: 0, needsResult: false)?.map(\.heap.pins).distinct
    }

    private func run(_ body: DexFile.Body, arguments: [DexValue], heap: Heap, depth: Int, needsResult: Bool)
        -> [Outcome]?
    {
        guard depth < Interpreter.deepestCall, program.spend(body.length / 4) else { return nil }
        var first = Frame(heap: heap)
        for (index, value) in arguments.enumerated() { first[body.registers - body.incoming + index] = value }
        let useful = needsResult ? nil : positionsBeforePins(in: body)
        var steps =
            !needsResult || relevant.contains(body.method) || body.method.name == "<clinit>"
            ? Interpreter.rootSteps : Interpreter.helperSteps
        var pending = [(frame: first, forks: [Int: Int]())]
        var seen: Set<Frame> = []
        var outcomes: [Outcome] = []
        while var (frame, forks) = pending.popLast() {
            // A step may copy the heap, so it costs more as that grows.
            let cost = 1 + frame.heap.size / Interpreter.objectsPerStep
            steps -= cost
            guard steps > 0, program.spend(cost), (0..<body.length).contains(frame.position) else { return nil }
            let step = Instruction(body, at: frame.position)
            if (0x0E...0x11).contains(step.opcode)
                || (useful?.contains(frame.position) == false
                    && frame.heap.pins.last.map { $0.builder != nil } != false)
            {
                outcomes.append(
                    Outcome(
                        value: step.opcode == 0x0F || step.opcode == 0x11 ? frame[step.wide] : .unknown,
                        heap: frame.heap))
                continue
            }
            if step.isCall {
                guard let results = call(step, in: frame, depth: depth) else { return nil }
                pending += results.map {
                    (Frame(position: step.next, registers: frame.registers, result: $0.value, heap: $0.heap), forks)
                }
                continue
            }
            accessStatic(step, in: &frame, depth: depth)
            let targets = frame.targets(of: step).distinct
            if targets.count > 1 {
                forks[frame.position, default: 0] += 1
                guard program.spend(frame.heap.size + targets.count),
                    forks[frame.position, default: 0] <= Interpreter.mostForks, seen.insert(frame).inserted
                else { continue }
            }
            pending += targets.map {
                (Frame(position: $0, registers: frame.registers, result: frame.result, heap: frame.heap), forks)
            }
        }
        return outcomes.distinct
    }

    /// The positions from which a call that leads to a pin can still be reached.
    private func positionsBeforePins(in body: DexFile.Body) -> Set<Int> {
        var sources: [Int: [Int]] = [:]
        var pending: [Int] = []
        for step in body.instructions where program.spend(1) {
            for target in step.successors where program.spend(1) { sources[target, default: []].append(step.position) }
            if step.isCall, relevant.contains(body.file.method(step[1])) { pending.append(step.position) }
        }
        var reached: Set<Int> = []
        while let position = pending.popLast() {
            if reached.insert(position).inserted { pending += sources[position] ?? [] }
        }
        return reached
    }

    private func call(_ step: Instruction, in frame: Frame, depth: Int) -> [Outcome]? {
        let method = step.body.file.method(step[1])
        let arguments = step.arguments.map { frame[$0] }
        var heap = frame.heap
        if let constructor = constructors[method] {
            record(arguments, reaching: constructor, from: step.body.file.name, in: &heap)
            return [Outcome(value: .unknown, heap: heap)]
        }
        if let value = heap.call(method, arguments) { return [Outcome(value: value, heap: heap)] }
        if relevant.contains(method), let body = program.body(of: method) {
            // A pin that was not seen to join a collection belongs to the object whose method made it.
            let owner = body.isStatic ? nil : arguments.first?.position
            return run(body, arguments: arguments, heap: heap, depth: depth + 1, needsResult: true)?.map { outcome in
                var after = outcome.heap
                for index in after.pins.indices.dropFirst(heap.pins.count) where after.pins[index].builder == nil {
                    after.pins[index].builder = owner
                }
                return Outcome(value: outcome.value, heap: after)
            }
        }
        if let body = helper(method, step: step, arguments: arguments, heap: heap),
            let outcomes = run(body, arguments: arguments, heap: heap, depth: depth + 1, needsResult: true),
            outcomes.count == 1
        {
            return outcomes
        }
        for argument in arguments { heap.forget(argument) }
        return [Outcome(value: .unknown, heap: heap)]
    }

    /// The code of a call that is worth running, if it is sure to be the code that runs.
    private func helper(_ method: DexFile.Method, step: Instruction, arguments: [DexValue], heap: Heap) -> DexFile.Body?
    {
        guard method.result != "V" || arguments.contains(where: { $0.position != nil }) else { return nil }
        var exactType: String?
        if step.isVirtualCall, case .instance(let type, _) = heap[arguments.first ?? .unknown] { exactType = type }
        guard let body = program.body(of: method, in: exactType), body.length <= Interpreter.longestHelper else {
            return nil
        }
        return !step.isVirtualCall || exactType != nil || !body.canBeOverridden ? body : nil
    }

    /// R8 moves an argument that is always the same into the constructor, and may move that into its caller.
    private func record(
        _ arguments: [DexValue], reaching constructor: DexFile.Body, from file: String, in heap: inout Heap
    ) {
        let types =
            (constructor.isStatic ? [] : [""])
            + constructor.method.parameters.flatMap { $0 == "J" || $0 == "D" ? [$0, $0] : [$0] }
        let given = zip(types, arguments).filter { $0.0.hasSuffix("Ljava/lang/String;") }.flatMap { type, value in
            type.hasPrefix("[") ? heap.items(value)?.map(\.text) ?? [nil] : [value.text]
        }
        let constants = constructor.instructions.compactMap(\.stringIndex).map(constructor.file.string).distinct
        _ = program.spend(constructor.length)
        func isPin(_ text: String) -> Bool { text.firstMatch(of: compiledOnce(/^sha(1|256)\/./)) != nil }
        let known = given.compactMap(\.self)
        let isWhole = known.count == given.count
        let hosts =
            isWhole && known.allSatisfy(isPin)
            ? constants.filter { Accounting.host(in: $0) == $0 } : known.filter { !isPin($0) }
        let pins = isWhole && !known.contains(where: isPin) ? constants.filter(isPin) : known.filter(isPin)
        let host = hosts.count == 1 ? hosts[0] : nil
        let isMissingAPin = pins.isEmpty || (!isWhole && host != nil)
        for pin in pins.map(Optional.some) + (isMissingAPin ? [nil] : []) {
            let isObject = constructor.method.name == "<init>" && pins.count <= 1
            heap.pins.append(
                DexPin(host: host, pin: pin, builder: isObject ? nil : arguments.first?.position, file: file))
            if isObject, let object = arguments.first { heap[object] = .pin(heap.pins.count - 1) }
        }
    }

    private func accessStatic(_ step: Instruction, in frame: inout Frame, depth: Int) {
        guard (0x60...0x6D).contains(step.opcode) else { return frame.apply(step) }
        let field = step.body.file.field(step[1])
        let isOwn = step.body.method.name == "<clinit>" && step.body.method.owner == field.owner
        if step.opcode > 0x66 {
            if isOwn {
                written[field] = written[field].map { $0 == frame[step.wide] ? $0 : .unknown } ?? frame[step.wide]
            }
        } else if isOwn, let value = written[field] {
            frame[step.wide] = value
        } else {
            let known = staticValues(of: field.owner, depth: depth)
            frame[step.wide] = frame.heap.copy(known.fields[field.name] ?? .unknown, from: known.heap)
        }
    }

    /// The final static fields of a class, once its initialiser has run. Any other may be set from anywhere.
    private func staticValues(of type: String, depth: Int) -> (fields: [String: DexValue], heap: Heap) {
        if let known = statics[type] { return known }
        statics[type] = ([:], Heap())
        guard let definition = program.definition(of: type),
            let file = program.files.first(where: { $0.definition(of: type) != nil })
        else { return ([:], Heap()) }
        let finals = Set(definition.statics.filter(\.isFinal).map { file.field($0.index).name })
        var fields = file.firstValues(of: definition).filter { finals.contains($0.key) }
        var heap = Heap()
        if let initialiser = definition.bodies.first(where: { $0.method.name == "<clinit>" }) {
            let assigned = Set(
                initialiser.instructions.filter { (0x67...0x6D).contains($0.opcode) }.map { file.field($0[1]).name })
            fields = fields.filter { !assigned.contains($0.key) }
            statics[type] = (fields, heap)
            let outcomes = run(initialiser, arguments: [], heap: heap, depth: depth + 1, needsResult: true)
            for (field, value) in written where outcomes != nil && field.owner == type && finals.contains(field.name) {
                fields[field.name] = value.position == nil || outcomes?.count == 1 ? value : nil
            }
            heap = outcomes?.first?.heap ?? heap
        }
        statics[type] = (fields, heap)
        return (fields, heap)
    }
}

extension Heap {
    /// A value of another heap, with the lists and objects that it holds.
    fileprivate mutating func copy(_ value: DexValue, from other: Heap, depth: Int = 0) -> DexValue {
        guard value.position != nil else { return value }
        guard depth < 3, size < 16 * Heap.mostItems else { return .unknown }
        switch other[value] {
        // An empty list in a static field is there to be filled from elsewhere.
        case .items(let items) where !items.isEmpty:
            let copies = items.map { copy($0, from: other, depth: depth + 1) }
            return make(.items(copies))
        case .instance(let type, _): return make(.instance(type: type, fields: [:]))
        default: return .unknown
        }
    }
}

extension DexFile {
    /// The strings and numbers that static fields start with. It stops at a value of any other kind that has parts.
    fileprivate func firstValues(of definition: Definition) -> [String: DexValue] {
        guard case var offset = definition.valuesOffset, offset != 0 else { return [:] }
        var values: [String: DexValue] = [:]
        for (index, _) in definition.statics.prefix(number(&offset)) {
            let kind = byte(offset) & 0x1F
            let argument = byte(offset) >> 5
            guard kind != 0x1C, kind != 0x1D else { break }
            let size = kind >= 0x1E ? 0 : argument + 1
            let number = (0..<min(size, 4)).reduce(0) { $0 | byte(offset + 1 + $1) << (8 * $1) }
            values[field(index).name] = kind == 0x17 ? .text(string(number)) : kind == 0x1F ? .number(argument) : nil
            offset += 1 + size
        }
        return values
    }
}
