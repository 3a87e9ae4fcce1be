/// Input past these is refused. The manual states each.
package enum Limits {
    package static let fileBytes: Int = 16 << 20
    package static let archiveBytes: Int = 4 << 30
    package static let entryBytes: Int = 256 << 20
    package static let nesting: Int = 64
    /// Values in one document, counting each use of a YAML alias or a shared binary plist object.
    package static let documentValues: Int = 4_000_000
    package static let endpoints: Int = 100_000
    package static let chainCertificates: Int = 32
}
