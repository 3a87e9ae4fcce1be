import FoundationEssentials
import Support

/// One certificate and its successors, which an ACME client keeps renewing, as the client's files describe it.
package struct Lineage: Sendable {
    package enum NextKey: Sendable {
        /// The key on disk now, which need not be the one in use. Nil if it cannot be seen.
        case kept(PublicKey?)
        /// One that the client has made ahead.
        case staged(PublicKey)
        case fresh
        case unknown

        /// Its name in JSON and in metrics.
        package var word: String {
            switch self {
            case .kept: "same"
            case .staged: "staged"
            case .fresh: "new"
            case .unknown: "unknown"
            }
        }

        package var leaf: LeafKey? {
            switch self {
            case .kept(let key): key.map(LeafKey.key) ?? .same
            case .staged(let key): .key(key)
            case .fresh: .fresh
            case .unknown: nil
            }
        }
    }

    /// An earlier certificate.
    package struct Version: Sendable {
        package let certificates: [Certificate]
        package let key: KeyFile?

        package init(certificates: [Certificate], key: KeyFile?) {
            self.certificates = certificates
            self.key = key
        }
    }

    package let client: String
    package let name: String
    /// In Kubernetes: its Certificate, and the Secret that this fills.
    package var object: ObjectName?
    package var secret: ObjectName?
    /// The private CAs above it that the same client renews, nearest first.
    package var authorities: [Lineage] = []
    /// The file or folder that it was read from.
    package var origin: String = ""
    /// The client's main file of settings for it, if one was read.
    package var settingsFile: String?
    /// The setting that decides the next key.
    package var place: Place
    /// Its host names, for when there is no certificate to tell.
    package var names: [String] = []
    /// Names that it has had, and that the next renewal will not ask for.
    package var droppedNames: [String] = []
    /// Why the next certificate will not come from the CA of the present one, as a sentence.
    package var issuerChange: String?
    /// The newest that the client was issued, leaf first.
    package var certificates: [Certificate] = []
    package var key: KeyFile?
    /// Where its key should be, if the client's files tell.
    package var keyPath: String?

    /// The certificate that `key` should belong to, where that is not the newest.
    package var leafInUse: Certificate?
    /// Oldest first.
    package var earlier: [Version] = []
    package var nextKey: NextKey = .unknown
    /// The type of a fresh key, where the client's files state it.
    package var freshKind: PublicKey.Kind?
    /// Why the next key is what it is, as a sentence.
    package var reason: String = ""
    package var schedule: RenewalSchedule = .lastThird
    /// The next renewal's time, where the client states it.
    package var statedDue: Date?
    /// How to make it keep the key that it has.
    package var fix: String = ""
    /// In Kubernetes: how to turn key reuse on, whatever else is amiss.
    package var reuseAdvice: String?
    /// Why the next renewal will not happen at all.
    @Boxed package var failure: SourceProblem?
    /// The shell commands or the scripts by which the client runs `pinwatch hook`, in its order.
    package var hooks: [String] = []
    /// The client's files were read wherever a hook could be set, and set none.
    package var lacksHook: Bool = false
    /// The setting under which the client skips its folder of hooks.
    package var hooksTurnedOff: Place?
    /// The program that the hook's command names, if that is not there, at least for this process.
    package var missingProgram: String?
    /// What the client runs with a renewal before the hook has seen it.
    @Boxed package var earlierDeployment: SourceProblem?
    @Boxed package var guardState: GuardState = GuardState()
    /// The user that the client's own settings make it run as.
    package var user: String?
    /// A setting that names its files by a path which this machine does not have, as a client in a container writes it.
    package var foreignPaths: Place?
    /// A copy that the client makes of each renewal, at a path which this machine does not have.
    package var foreignCopy: String?
    /// A setting that chooses another CA or chain than the lineage's own settings do.
    package var authorityOverride: Place?
    /// Certificates of it that the client has revoked.
    package var revoked: [Certificate] = []
    /// It was found in a usual place, and neither the config nor a flag names it.
    package var isDiscovered: Bool = false
    /// The CA's ACME directory.
    package var directory: String?
    @Boxed package var ordering: Ordering = Ordering()
    /// pinwatch can put another pair in the client's files.
    package var canBeChanged: Bool = false
    /// The folder that its hook installs to.
    package var installTo: String?
    /// Ways in which a certificate reaches the server without passing the hook.
    package var bypasses: [SourceProblem] = []
    /// Files that may bear on it and could not be read, such as crontabs and hooks.
    package var skipped: [String] = []

    package init(client: String, name: String, place: Place) {
        self.client = client
        self.name = name
        self.place = place
    }

    /// The same for two readings of one lineage.
    package var identity: [String?] { [client, object?.namespace, name, leaf?.fingerprint.base64] }
    package var hook: String? { hooks.first }
    package var leaf: Certificate? { certificates.first }
    package var hostNames: [String] { leaf?.hostNames ?? names }
    /// Nil if it is renewed by hand.
    package var due: Date? {
        schedule == .byHand ? nil : statedDue ?? leaf.map { $0.notBefore + schedule.age(atRenewalOf: $0.lifetime) }
    }

    package func covers(_ host: Host) -> Bool { hostNames.contains(where: host.matches(certificateName:)) }

    /// What past renewals did to the key.
    package var evidence: String {
        let pins = (earlier.compactMap(\.certificates.first) + certificates.prefix(1)).map(\.pin)
        guard pins.count > 1 else { return "No earlier certificate is on disk to show what past renewals did." }
        return
            "Of the last \(counted(pins.count - 1, "renewal")), \(zip(pins, pins.dropFirst()).count(where: !=)) changed the key."
    }
}

extension Lineage {
    private static let issuedIt: Int = 4
    private static let hasItsNames: Int = 2

    /// How strongly its files say that `certificate` is one of its own.
    private func claim(on certificate: Certificate) -> Int {
        let leaves = [leaf, leafInUse].compactMap(\.self) + earlier.compactMap(\.certificates.first)
        let isAlike =
            Set(hostNames) == Set(certificate.hostNames) && leaf?.key.kind.family == certificate.key.kind.family
        return (leaves.contains(certificate) ? Lineage.issuedIt : 0) + (isAlike ? Lineage.hasItsNames : 0)
            + (leaves.contains { $0.pin == certificate.pin } ? 1 : 0)
    }

    package func hasIssued(_ certificate: Certificate) -> Bool { claim(on: certificate) >= Lineage.issuedIt }

    /// It has issued the certificate, or has its names and its type of key.
    package func claims(_ certificate: Certificate) -> Bool { claim(on: certificate) >= Lineage.hasItsNames }

    /// It has had the certificate's key, or has its names and a later certificate.
    package func mayRenew(_ certificate: Certificate) -> Bool {
        guard let leaf else { return true }
        return ([leaf] + earlier.compactMap(\.certificates.first)).contains { $0.pin == certificate.pin }
            || (claims(certificate) && leaf.notBefore >= certificate.notBefore)
    }

    /// False if `certificate` is more likely of one of `others`.
    package func mayHaveIssued(_ certificate: Certificate, among others: [Lineage]) -> Bool {
        !others.contains { $0.claims(certificate) && $0.claim(on: certificate) > claim(on: certificate) }
    }
}

extension Lineage {
    package var keepsKey: Bool { if case .kept = nextKey { true } else { false } }
}
