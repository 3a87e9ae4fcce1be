import Foundation

/// Parsed JSON that can be walked without casts. What is absent is `missing`, which is not `null`.
indirect enum Tree: Decodable, Equatable, ExpressibleByStringLiteral, ExpressibleByIntegerLiteral,
    ExpressibleByBooleanLiteral
{
    case missing, null
    case boolean(Bool)
    case number(Double)
    case string(String)
    case array([Tree])
    case object([String: Tree])

    init(parsing text: String) { self = (try? JSONDecoder().decode(Tree.self, from: Data(text.utf8))) ?? .missing }
    init(stringLiteral value: String) { self = .string(value) }
    init(integerLiteral value: Int) { self = .number(Double(value)) }
    init(booleanLiteral value: Bool) { self = .boolean(value) }

    init(from decoder: any Decoder) throws {
        let value = try decoder.singleValueContainer()
        let scalar =
            (try? .string(value.decode(String.self))) ?? (try? .boolean(value.decode(Bool.self)))
            ?? (try? Tree.number(value.decode(Double.self)))
        self =
            try value.decodeNil()
            ? .null : scalar ?? (try? .array(value.decode([Tree].self))) ?? .object(value.decode([String: Tree].self))
    }

    subscript(key: String) -> Tree {
        if case .object(let members) = self { members[key] ?? .missing } else { .missing }
    }
    subscript(index: Int) -> Tree { list.indices.contains(index) ? list[index] : .missing }

    var list: [Tree] { if case .array(let items) = self { items } else { [] } }
    var text: String { if case .string(let text) = self { text } else { "" } }
    var keys: Set<String> { if case .object(let members) = self { Set(members.keys) } else { [] } }
}

extension [Tree] {
    func texts(_ key: String) -> [String] { map { $0[key].text } }
}
