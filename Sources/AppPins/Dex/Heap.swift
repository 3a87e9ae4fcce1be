import Support

/// What a register holds.
enum DexValue: Hashable {
    case unknown
    /// Zero is also null.
    case number(Int)
    case text(String)
    /// A position in the heap.
    case object(Int)

    var text: String? { if case .text(let text) = self { text } else { nil } }
    var number: Int? { if case .number(let number) = self { number } else { nil } }
    var position: Int? { if case .object(let position) = self { position } else { nil } }
}

/// One host and pin that reached OkHttp. Nil is unknown.
struct DexPin: Hashable {
    let host: String?
    let pin: String?
    /// The heap position of the collection that took it, which tells two builders apart.
    var builder: Int?
    let file: String

    var isKnown: Bool { host != nil && pin != nil }
}

/// The objects that one path through the code has made, and the pins that it has added.
struct Heap: Hashable {
    enum Object: Hashable {
        /// An array, a list or a set.
        case items([DexValue])
        case iterator(of: Int, next: Int)
        case builder(String)
        case instance(type: String, fields: [DexFile.Field: DexValue])
        /// A position among `pins`.
        case pin(Int)
        /// Code that was not run may have changed it.
        case forgotten
    }

    /// The longest list, and the longest string that is added to. Real hosts, pins and lists of them are shorter.
    static let mostItems: Int = 1024

    private var objects: [Object] = []
    var pins: [DexPin] = []

    var size: Int { objects.count + pins.count }

    subscript(value: DexValue) -> Object {
        get { value.position.flatMap { objects.indices.contains($0) ? objects[$0] : nil } ?? .forgotten }
        set { if let position = value.position, objects.indices.contains(position) { objects[position] = newValue } }
    }

    mutating func make(_ object: Object) -> DexValue {
        objects.append(object)
        return .object(objects.count - 1)
    }

    func items(_ value: DexValue) -> [DexValue]? { if case .items(let items) = self[value] { items } else { nil } }

    /// Forgets what an object and those that it holds contain.
    mutating func forget(_ value: DexValue) {
        var pending = [value]
        while let next = pending.popLast() {
            switch self[next] {
            case .items(let items): pending += items
            case .instance(_, let fields): pending += fields.values
            case .pin: continue
            default: break
            }
            self[next] = .forgotten
        }
    }

    /// Runs a method of Java's strings and collections. Nil if it is none that is known here.
    mutating func call(_ method: DexFile.Method, _ arguments: [DexValue]) -> DexValue? {
        guard method.owner.hasPrefix("Ljava/") || method.owner.hasPrefix("[") else { return nil }
        let first = arguments.first ?? .unknown
        let second = arguments.dropFirst().first
        switch (method.name, self[first]) {
        case ("<init>", _): return construct(method.owner, first, from: second)
        case ("getClass", _): return .unknown
        case ("requireNonNull", _): return first
        case ("append", .builder(let text)):
            guard arguments.count == 2, let more = second?.text, text.utf8.count < Heap.mostItems else { return nil }
            self[first] = .builder(text + more)
            return first
        case ("toString", .builder(let text)): return .text(text)
        case ("toString", _), ("valueOf", _), ("intern", _): return first.text.map(DexValue.text)
        case ("trim", _): return first.text.map { .text($0.trimmed) }
        case ("concat", _):
            return first.text.flatMap { left in
                second?.text.flatMap { left.utf8.count < Heap.mostItems ? .text(left + $0) : nil }
            }
        case ("split", _):
            guard let text = first.text, let separator = second?.text, [",", ";", " "].contains(separator) else {
                return nil
            }
            return make(.items(text.split(separator: separator).map { .text(String($0)) }))
        case ("singletonList", _), ("singleton", _): return make(.items([first]))
        case ("of", _) where method.owner.hasSuffix("List;") || method.owner.hasSuffix("Set;"):
            return method.parameters.first?.hasPrefix("[") == true
                ? items(first).map { make(.items($0)) } : make(.items(arguments))
        case ("add", _) where arguments.count == 2: return add(arguments[1], to: first)
        case (_, .items(let items)): return call(method.name, on: first, items: items, second)
        case ("hasNext", .iterator(let list, let next)):
            return items(.object(list)).map { .number(next < $0.count ? 1 : 0) }
        case ("next", .iterator(let list, let next)):
            self[first] = .iterator(of: list, next: next + 1)
            return items(.object(list))?.dropFirst(next).first
        default: return nil
        }
    }

    private mutating func construct(_ type: String, _ object: DexValue, from source: DexValue?) -> DexValue? {
        if type == "Ljava/lang/Object;" { return .unknown }
        let isEmpty = source == nil || source?.number != nil
        if type == "Ljava/lang/StringBuilder;", let text = isEmpty ? "" : source?.text {
            self[object] = .builder(text)
        } else if type.hasSuffix("List;") || type.hasSuffix("Set;"), let items = isEmpty ? [] : source.flatMap(items) {
            self[object] = .items(items)
        } else {
            return nil
        }
        return .unknown
    }

    private mutating func add(_ item: DexValue, to list: DexValue) -> DexValue? {
        if case .pin(let index) = self[item] { pins[index].builder = list.position }
        guard let items = items(list), items.count < Heap.mostItems else { return nil }
        self[list] = .items(items + [item])
        return .number(1)
    }

    private mutating func call(_ name: String, on list: DexValue, items: [DexValue], _ argument: DexValue?) -> DexValue?
    {
        switch name {
        case "size": .number(items.count)
        case "isEmpty": .number(items.isEmpty ? 1 : 0)
        case "get": argument?.number.flatMap { items.indices.contains($0) ? items[$0] : nil }
        case "iterator": list.position.map { make(.iterator(of: $0, next: 0)) }
        case "asList", "unmodifiableList", "unmodifiableSet": list
        case "clone", "toArray": make(.items(items))
        case "copyOf": argument == nil || argument?.number == items.count ? make(.items(items)) : nil
        default: nil
        }
    }
}
