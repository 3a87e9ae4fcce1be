import FoundationEssentials
import Model
import Support
import Verdicts

/// A candidate beside the chain whose place it would take.
struct Replacement {
    private let new: Chain
    /// The chain in use. One that only lacks intermediates is completed with the candidate's.
    private let old: Chain
    private let catalog: ReleaseCatalog
    private let time: Date
    private let newPath: [Certificate]?
    private let oldPath: [Certificate]?
    /// A chain that has just run out is compared as it last worked.
    private let oldTime: Date
    private let isGuess: Bool
    private let hits: [KeyHit]

    /// Nil if nothing is known of the chain in use.
    init?(_ candidate: Candidate, catalog: ReleaseCatalog, at time: Date) {
        guard let inUse = candidate.replaced else { return nil }
        new = candidate.chain
        isGuess = candidate.isReplacedAGuess
        hits = candidate.files.keyHits
        self.catalog = catalog
        self.time = time
        oldTime = inUse.leaf.nearestValidMoment(to: time)
        let isIncomplete = inUse.paths.isEmpty && !new.paths.isEmpty && inUse.leaf.names.issuer == new.leaf.names.issuer
        old = isIncomplete ? new.replacing([new.leaf: inUse.leaf]) : inUse
        newPath = catalog.path(of: new, at: time)
        oldPath =
            catalog.path(of: old, at: oldTime)
            ?? old.paths.min { $0.certificates.count < $1.certificates.count }?.certificates
    }

    /// Where the roots could not be read, the issuer that each chain ends under stands for its root.
    var keepsKeyAndRoot: Bool {
        guard old.leaf.pin == new.leaf.pin, keepsRootsOfDevices else { return false }
        if let oldRoot = oldPath?.last, let newRoot = newPath?.last { return oldRoot.pin == newRoot.pin }
        return oldPath == nil && newPath == nil && old.served.last?.names.issuer == new.served.last?.names.issuer
    }

    /// It keeps the key and the root, and drops nothing that a release with one of these gaps holds.
    func isHarmless(despite gaps: [Gap]) -> Bool {
        guard keepsKeyAndRoot else { return false }
        let coming = new.certificates
        let gone = (old.served + (oldPath ?? [])).filter { !coming.contains($0) }
        let keys = gone.filter { own in !coming.contains { $0.pin == own.pin } }.flatMap { [$0.pin, $0.key.sha1Pin] }
        let dropped = Set(keys + gone.flatMap { [$0.fingerprint, $0.sha1Fingerprint].compactMap(\.self) })
        let open = catalog.releases.filter { release in
            gaps.contains { $0.release?.isSameRelease(as: release.info) == true }
        }
        return !open.flatMap(\.packages).contains { code in
            code.saved?.inventory.isDisjoint(with: dropped) == false
                || hits.contains { hit in
                    hit.code == code.identity
                        && (hit.isOfCertificate == true
                            ? !dropped.isDisjoint(with: hit.hashes) : keys.contains { $0 == hit.hashes.first })
                }
        }
    }

    /// A device may end its path at another root than this machine, such as that of a cross-certificate.
    private var keepsRootsOfDevices: Bool {
        let stores =
            catalog.settings.hasUnknownDevices
            ? DeviceStore.all : (catalog.cohorts + catalog.assumed.cohorts).flatMap(\.states).map(\.store)
        let (before, after) = (old.reachedRoots, new.reachedRoots)
        return Set(stores.map(\.bit)).allSatisfy { store in
            guard let root = before.first(where: { old.deviceRoots[$0]?.stores.contains(store) == true }) else {
                return true
            }
            return after.first { new.deviceRoots[$0]?.stores.contains(store) == true }?.pin == root.pin
        }
    }

    /// Whether the chain in use has this same fault, so that holding the candidate back would help nobody.
    func hadAlready(_ finding: Finding) -> Bool {
        guard finding.gap == nil else { return false }
        // What names no endpoint is about a release's own files, whatever is served.
        guard finding.port != nil else { return finding.release != nil }
        guard !isGuess, let host = finding.host.flatMap(Host.init(canonical:)), old.leaf.covers(host) else {
            return false
        }
        switch finding.code {
        case .weakKey, .compromisedKey:
            return (oldPath ?? old.served).contains { $0.pin.base64 == finding.subject }
        case .lockout, .invalidChain:
            let cohorts = catalog.cohorts.filter { finding.release?.includes($0.info) == true }
            return !cohorts.isEmpty && cohorts.allSatisfy { isRefusedAlike($0, at: host) }
        default:
            return false
        }
    }

    func markingIfOld(_ finding: Finding) -> Finding {
        finding.severity == .critical && hadAlready(finding) ? finding.asOldFault : finding
    }

    /// Both chains are refused at the same step for the same reason, and the candidate gives up no key that the cohort
    /// pins.
    private func isRefusedAlike(_ cohort: Cohort, at host: Host) -> Bool {
        guard let oldPath, let newPath else { return false }
        let before = cohort.verdict(host: host, chain: old, at: oldTime).result
        let after = cohort.verdict(host: host, chain: new, at: time).result
        guard before.outcome == .refused, before.reason == after.reason, before.stage == after.stage,
            before.lacksRoot == after.lacksRoot
        else {
            return false
        }
        func isHit(_ pin: DeclaredPin, on path: [Certificate]) -> Bool {
            path.enumerated().contains { pin.matches($1, position: $0) }
        }
        let pins = cohort.release.pins(for: host, at: time)
        // A device that refuses the chain itself loses nothing while some pinned key is left.
        if after.stage == .device, cohort.device != nil, pins.contains(where: { isHit($0, on: newPath) }) {
            return true
        }
        return pins.allSatisfy { !isHit($0, on: oldPath) || isHit($0, on: newPath) }
    }
}

extension Finding {
    /// A fault that is not new is a warning, since it is no fault of the candidate.
    var asOldFault: Finding {
        var old = self
        old.severity = .warning
        old.isOldFault = true
        return old
    }
}

extension Chain {
    package func keepsKeyAndRoot(of old: Chain, in catalog: ReleaseCatalog, at time: Date) -> Bool {
        Replacement(Candidate(self, for: [], replacing: old), catalog: catalog, at: time)?.keepsKeyAndRoot == true
    }
}
