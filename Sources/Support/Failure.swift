/// A job that could not be done, for a cause that lies in no file.
package struct Failure: Error, Hashable, CustomStringConvertible {
    package enum Kind: Sendable { case usage, system }
    package let kind: Kind
    package let description: String

    package static func usage(_ text: String) -> Failure { Failure(kind: .usage, description: text) }
    package static func system(_ text: String) -> Failure { Failure(kind: .system, description: text) }
}
