/// A word, a string or a mark, in any of the languages with C's comments.
struct Token {
    enum Kind { case word, string, mark }
    let kind: Kind
    var text: String
    let line: Int

    func `is`(_ texts: String...) -> Bool { kind != .string && texts.contains(text) }
}
