import Support

/// Something amiss in a source, seen while reading it.
package struct SourceProblem: Codable, Hashable, Sendable {
    package let code: FindingCode
    package let place: Place
    package let host: String?
    package let message: String
    package let fix: String

    package init(_ code: FindingCode, at place: Place, host: String? = nil, _ message: String, fix: String) {
        self.code = code
        self.place = place
        self.host = host
        self.message = message
        self.fix = fix
    }
}
