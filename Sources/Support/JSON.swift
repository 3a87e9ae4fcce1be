import FoundationEssentials

/// A JSON value. Unlike a synthesised `Encodable`, it writes an absent member as null.
package enum JSON: Encodable, Sendable {
    case null
    case boolean(Bool)
    case number(Double)
    case string(String)
    case array([JSON])
    case object([String: JSON])

    package init(_ members: [String: (any JSONValue)?]) { self = .object(members.mapValues { $0?.json ?? .null }) }

    package func encode(to encoder: any Encoder) throws {
        var container = encoder.singleValueContainer()
        switch self {
        case .null: try container.encodeNil()
        case .boolean(let value): try container.encode(value)
        case .number(let value): try value.isFinite ? container.encode(value) : container.encodeNil()
        case .string(let value): try container.encode(value)
        case .array(let value): try container.encode(value)
        case .object(let value): try container.encode(value)
        }
    }

    /// An object with more members.
    package func adding(_ members: [String: (any JSONValue)?]) -> JSON {
        guard case .object(let own) = self, case .object(let more) = JSON(members) else { return self }
        return .object(own.merging(more) { $1 })
    }

    package var compact: String { text([]) }
    package var pretty: String { text(.prettyPrinted) + "\n" }

    private func text(_ layout: JSONEncoder.OutputFormatting) -> String {
        let encoder = JSONEncoder()
        encoder.outputFormatting = layout.union([.sortedKeys, .withoutEscapingSlashes])
        return String(decoding: (try? encoder.encode(self)) ?? Data(), as: UTF8.self)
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
extension Array: JSONValue where Element: JSONValue { package var json: JSON { .array(map(\.json)) } }
