import FoundationEssentials
import Support
import Testing

struct JSONTests {
    struct Sample: Encodable {
        let text: [String] = ["plain", "a\"b\\c/\n\u{1}é😀", ""]
        let numbers: [Double] = [0, -3, 0.1, 1e-7, 1.8e9, 1e22]
        let empty: [Int] = []
        let inner: [String: Bool] = ["b": true, "a\"": false]
    }

    let sample = Sample()
    var json: JSON {
        JSON(["text": sample.text, "numbers": sample.numbers, "empty": sample.empty, "inner": JSON(sample.inner)])
    }

    @Test func itIsWrittenAsFoundationWritesIt() throws {
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        #expect(json.compact == String(decoding: try encoder.encode(sample), as: UTF8.self))
        encoder.outputFormatting.insert(.prettyPrinted)
        #expect(json.pretty == String(decoding: try encoder.encode(sample), as: UTF8.self) + "\n")
    }

    @Test func piecesMakeUpOneObject() throws {
        let lists = [("b", AnySequence([[2].json, [3].json])), ("c", AnySequence([]))]
        let text = JSON(["a": [[1]]]).pieces(adding: lists).joined()
        #expect(
            try JSONDecoder().decode([String: [[Int]]].self, from: Data(text.utf8)) == [
                "a": [[1]], "b": [[2], [3]], "c": [],
            ])
    }
}
