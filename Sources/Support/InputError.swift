/// Where something is written.
package struct Place: Codable, Hashable, Sendable, CustomStringConvertible {
    package let file: String
    /// Nil in a file that has no lines.
    package let line: Int?

    /// Pins that were given on the command line.
    package static let pinFlag: Place = Place("--pin")

    /// A Kubernetes API server.
    package static let cluster: Place = Place("the cluster")

    package init(_ file: String, line: Int? = nil) {
        self.file = file
        self.line = line
    }

    package var description: String { line.map { "\(file):\($0)" } ?? file }
}

/// Input that cannot be used. Prints as `Info.plist:14: NSPinnedDomains must be a dictionary`.
package struct InputError: Error, Hashable, CustomStringConvertible {
    package enum Kind: Sendable {
        case other
        /// It is not what it should be, and waiting will not change that.
        case damaged
        /// A later release of pinwatch wrote it.
        case tooNew
    }

    package let kind: Kind
    package let place: Place
    package let byte: Int?
    package let cause: String

    package init(_ place: Place, kind: Kind = .other, _ cause: String) {
        self.kind = kind
        self.place = place
        self.byte = nil
        self.cause = cause
    }

    package init(file: String, byte: Int? = nil, kind: Kind = .other, _ cause: String) {
        self.kind = kind
        self.place = Place(file)
        self.byte = byte
        self.cause = cause
    }

    package init(file: String, overLimit bytes: Int) {
        self.init(file: file, "is over the limit of \(bytes >> 20) MiB")
    }

    package var description: String { "\(place)\(byte.map { ", byte \($0)" } ?? ""): \(cause)" }
}
