import FoundationEssentials
import Support

/// Text from the program's resources, in which `{{name}}` stands for a value.
struct PageTemplate {
    let text: String

    init(_ files: [UInt8]...) { text = String(decoding: files.joined(), as: UTF8.self) }

    /// `nonce` is new each time. It takes one pass, so that a value which looks like a placeholder stays text.
    func filled(_ values: [Substring: String]) -> String {
        let nonce = UUID().uuidString
        return text.replacing(compiledOnce(/\{\{(\w+)\}\}/)) { $0.1 == "nonce" ? nonce : values[$0.1] ?? "" }
    }
}
