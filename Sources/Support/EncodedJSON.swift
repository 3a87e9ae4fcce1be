import FoundationEssentials

/// Empty if the value cannot be encoded.
package func encodedJSON(_ value: some Encodable) -> String {
    String(decoding: (try? JSONEncoder().encode(value)) ?? Data(), as: UTF8.self)
}
