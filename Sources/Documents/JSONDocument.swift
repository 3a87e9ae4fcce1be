import FoundationEssentials
import Support

/// Reads JSON with Foundation's decoder, which gives no line numbers. Scalars become text, as in YAML.
package enum JSONDocument {
    package static func root(of file: InputFile) throws(InputError) -> Node {
        let data = Data(try file.text().utf8)
        let decoder = JSONDecoder()
        decoder.userInfo[Value.placeKey] = Place(file.name)
        do { return try decoder.decode(Value.self, from: data).node } catch let error as InputError {
            throw error
        } catch {
            // The decoder's own words may quote the file, which can hold private keys.
            let line = "\(error)".firstMatch(of: compiledOnce(/line (\d+)/)).flatMap { Int($0.1) }
            throw InputError(Place(file.name, line: line), "is not valid JSON: it may be truncated")
        }
    }

    private struct Value: Decodable {
        static let placeKey: CodingUserInfoKey! = CodingUserInfoKey(rawValue: "place")
        let node: Node

        init(from decoder: any Decoder) throws {
            let place = decoder.userInfo[Value.placeKey] as? Place ?? Place("")
            node = Node(try Value.read(decoder, at: place), at: place)
        }

        private static func read(_ decoder: any Decoder, at place: Place) throws -> Node.Value {
            let single = try decoder.singleValueContainer()
            if single.decodeNil() { return .null }
            if let text = try? single.decode(String.self) { return .text(text) }
            guard decoder.codingPath.count < Limits.nesting else { throw InputError(place, tooDeep) }
            if (try? decoder.unkeyedContainer()) != nil { return .list(try single.decode([Value].self).map(\.node)) }
            if let flag = try? single.decode(Bool.self) { return .text(String(flag)) }
            if let number = try? single.decode(Double.self) {
                return .text(Int(exactly: number).map(String.init) ?? String(number))
            }
            let members = try single.decode([String: Value].self).sorted { $0.key < $1.key }
            return .map(members.map { Node.Entry(key: $0.key, place: place, value: $0.value.node) })
        }
    }
}
