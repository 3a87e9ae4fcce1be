/// A word, a string or a mark, in any of the languages with C's comments.
package struct Token {
    package enum Kind { case word, string, mark }
    package let kind: Kind
    package var text: String
    package let line: Int

    package func `is`(_ texts: String...) -> Bool { kind != .string && texts.contains(text) }
}
