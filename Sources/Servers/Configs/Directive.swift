import Support

/// One setting in a web server's config.
package struct Directive: Sendable {
    package let name: String
    package let values: [String]
    /// Where it starts.
    package let place: Place
    /// Where the block that holds it starts. Nil at the top.
    package let block: Place?

    /// Ends a config that includes itself.
    static let deepestInclude: Int = 16
}

/// Finds a path that one of the machine's files names.
package typealias Reach = (String) -> String
