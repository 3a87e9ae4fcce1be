import Support

/// A host and port to watch, with what the config says of it.
package struct Endpoint: Sendable {
    package enum Authority: String, CaseIterable, Sendable { case `public`, letsencrypt, `private` }

    /// What an app needs most when it is locked out of everything else.
    package enum Role: String, CaseIterable, Sendable { case update, status, report }

    package enum KeyType: String, CaseIterable, Sendable {
        case ecdsa, rsa

        /// What such a key is taken to be while it has not been seen.
        package var usualKind: PublicKey.Kind { self == .rsa ? .rsa(bits: 2048) : .ec(curve: "P-256") }
    }

    /// Enough to see every server of a pool of this size that takes turns.
    package static let samplesAfterChange: Int = 16

    package let name: HostPort
    package var startTLS: StartTLS?
    /// Probe these instead of resolving the host.
    package var connect: [HostPort] = []
    /// `connect` comes from the command line, so the host may have other nodes.
    package var isRedirected: Bool = false
    /// The types of certificate that the server is said to have. Empty if the config does not say.
    package var serves: [KeyType] = []
    /// How many times each address is asked for its certificates, to see every server behind it.
    package var samples: Int = 1
    package var isWatched: Bool = true
    package var role: Role?
    package var owner: String?
    package var why: String?
    package var runbook: String?
    package var managedBy: Provider?
    /// Addresses that show its next certificate before users get it.
    package var staging: [HostPort] = []
    package var authority: Authority?
    /// The ACME clients' files or folders for this endpoint's certificates.
    package var renewals: [String] = []
    package var isRenewedByHand: Bool = false
    /// The CA's ACME directory, in place of the one in the client's files.
    package var acmeDirectory: String?
    package var asksForRenewalWindow: Bool = true
    package var installTargets: [InstallTarget] = []
    package var then: String?
    package var wait: Double?
    package var backupKeys: [KeyFile] = []
    /// Who keeps each backup key, by its file.
    package var keyHolders: [String: String] = [:]
    package var nextKey: KeyFile?

    package init(_ name: HostPort) { self.name = name }

    package var host: Host { name.host }
    /// The config names files of it on this machine.
    package var hasFiles: Bool { !renewals.isEmpty || !installTargets.isEmpty }
    /// The backup keys and the planned one.
    package var spareKeys: [KeyFile] { backupKeys + [nextKey].compactMap(\.self) }
}
