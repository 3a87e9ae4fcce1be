/// Input past these is refused. The manual states each.
package enum Limits {
    package static let fileBytes: Int = 16 << 20
    /// A larger file with no sign of pinning is data, and is not searched for literals.
    package static let literalFileBytes: Int = 1 << 20
    package static let archiveBytes: Int = 4 << 30
    package static let entryBytes: Int = 256 << 20
    /// All the DEX files of a package that are interpreted. More are only searched.
    package static let dexBytes: Int = 128 << 20
    package static let nesting: Int = 64
    /// Values in one document, counting each use of a YAML alias or a shared binary plist object.
    package static let documentValues: Int = 4_000_000
    package static let endpoints: Int = 100_000
    /// Objects of one kind in a cluster.
    package static let clusterObjects: Int = 100_000
    /// The API server sends an object twice, and takes none over 3 MiB.
    package static let admissionBytes: Int = 8 << 20
    /// Of all the large requests that the daemon is receiving.
    package static let bodyBytesAtOnce: Int = 32 << 20
    /// A name or a reason that is recorded.
    package static let reasonCharacters: Int = 500
    package static let actionBytes: Int = 16 << 10
    /// The findings in one machine's metrics file. The gravest are kept.
    package static let machineFindings: Int = 500
    /// What a server may send before STARTTLS.
    package static let plainDialogueBytes: Int = 16 << 10
    /// Those that the state file keeps.
    package static let revocations: Int = 1000
    package static let chainCertificates: Int = 32
    /// Repeats count here, and not in a chain.
    package static let certificatesInChainFile: Int = 256
    /// Handshakes with one address for one type of key.
    package static let samples: Int = 256
    /// An address with more different chains than this is not seen whole.
    package static let chainsPerAddress: Int = 64
    /// So many roots in one place are a general bundle, and no choice of a CA.
    package static let fewestInBundle: Int = 20
}
