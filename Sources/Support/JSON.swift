import FoundationEssentials

/// A JSON value. Unlike a synthesised `Encodable`, it writes an absent member as null.
package enum JSON: Sendable {
    case null
    case boolean(Bool)
    case number(Double)
    case string(String)
    case array([JSON])
    case object([String: JSON])
    /// A value as `compact` has written it. It takes less room, and can be used again.
    case written(String)

    package init(_ members: [String: (any JSONValue)?]) { self = .object(members.mapValues { $0?.json ?? .null }) }

    /// An object with more members.
    package func adding(_ members: [String: (any JSONValue)?]) -> JSON {
        guard case .object(let present) = self, case .object(let more) = JSON(members) else { return self }
        return .object(present.merging(more) { $1 })
    }

    package var compact: String { text(depth: nil) }
    package var pretty: String { text(depth: 0) + "\n" }

    /// The text of an object with more members, whose items are written only as the pieces are asked for.
    package func pieces(adding lists: [(name: String, items: AnySequence<JSON>)]) -> AnySequence<String> {
        let members = lists.map { name, items in
            let lines = items.enumerated().lazy.map { ($0 == 0 ? "\n    " : ",\n    ") + $1.compact }
            return AnySequence(
                [AnySequence([",\n  \(name.json.compact) : ["]), AnySequence(lines), AnySequence(["\n  ]"])].joined())
        }
        return AnySequence(
            ([AnySequence([String(pretty.dropLast("\n}\n".count))])] + members + [AnySequence(["\n}\n"])]).joined())
    }

    private func text(depth: Int?) -> String {
        var writer = JSONWriter()
        writer.write(self, depth: depth)
        return String(decoding: writer.bytes, as: UTF8.self)
    }
}

package protocol JSONValue { var json: JSON { get } }

extension JSON: JSONValue { package var json: JSON { self } }
extension Bool: JSONValue { package var json: JSON { .boolean(self) } }
extension Int: JSONValue { package var json: JSON { .number(Double(self)) } }
extension Double: JSONValue { package var json: JSON { .number(self) } }
extension String: JSONValue { package var json: JSON { .string(self) } }
extension Date: JSONValue { package var json: JSON { .string(iso) } }
extension Day: JSONValue { package var json: JSON { .string(description) } }
extension Array: JSONValue where Element: JSONValue { package var json: JSON { .array(map { $0.json }) } }
