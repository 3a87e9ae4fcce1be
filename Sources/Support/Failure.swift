/// A job that could not be done, for a cause that lies in no file.
package struct Failure: Error, Hashable, CustomStringConvertible {
    package enum Kind: Sendable {
        case usage, system
        /// A server's certificate was not trusted.
        case untrusted
    }
    package let kind: Kind
    package let description: String

    package static func usage(_ text: String) -> Failure { Failure(kind: .usage, description: text) }
    package static func untrusted(_ text: String) -> Failure { Failure(kind: .untrusted, description: text) }
    package static func system(_ text: String) -> Failure { Failure(kind: .system, description: text) }
}
