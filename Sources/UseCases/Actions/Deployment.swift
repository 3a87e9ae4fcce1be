import FoundationEssentials
import Loading
import Model
import PKI
import Renewals
import Rules
import Servers
import Support
import System
import Verdicts

/// Puts pairs in service for one endpoint: in its install folders, in the server's own copies and in the ACME client's
/// files, which then renews with that key.
struct Deployment {
    /// Seconds that a server gets to take up a pair, unless the endpoint's `wait` says more.
    static let usualWait: Double = 10
    /// Seconds between two probes while it waits.
    static let probePause: Double = 0.25

    let context: ActionContext
    let endpoint: Endpoint
    let journal: Journal
    let finder: LineageFinder

    /// Returns what it did, and what is left to do by hand.
    func put(_ pair: PairBytes, inPlaceOf served: ServedPair) throws -> (done: [String], left: [String]) {
        var done: [String] = []
        var left: [String] = []
        let actions = try served.lineage.map { try LineageActions($0, finder: finder) }
        let managed = (actions?.livePaths ?? []) + served.targets.map(\.chainPath)
        let copies = served.readers.map(\.use).filter { !$0.reads(oneOf: managed) }
        try keepPresentPairs(of: served, besides: pair)
        for target in served.targets {
            try journal.install(pair, to: target, password: context.options.password, like: nil)
            done.append("It is in \(target.path).")
        }
        try journal.write(copies.flatMap { try Deployment.files(of: $0, holding: pair) }.distinct(by: \.path))
        done += copies.map(\.certificate.path).distinct.map { "It is in \($0)." }
        guard let actions, let lineage = served.lineage else { return (done, left) }
        for step in try actions.adopt(pair) { try journal.write(step) }
        do {
            var edits = TextEdits()
            try actions.keepKey(kind: pair.leaf.key.kind, in: &edits)
            for state in try edits.states() { try journal.write([state]) }
            done.append("\(lineage.client) has it, and is set to renew with its key.")
        } catch {
            left.append("\(lineage.client) has it, but may make a new key at its next renewal: \(error).")
        }
        return (done, left)
    }

    /// False if nothing tells how.
    func reload(_ pairs: [ServedPair]) async throws -> Bool {
        journal.record.reloads =
            endpoint.then.map { [$0] } ?? pairs.flatMap(\.servers).compactMap(\.testAndReload).distinct
        try await context.reloadUnits(changedBy: journal)
        for command in journal.record.reloads { try await context.run(command, as: "the reload") }
        return !journal.record.reloads.isEmpty
    }

    /// Probes until every address serves these certificates, or the wait is over.
    func verify(_ leaves: [Certificate]) async throws -> (seen: EndpointEvidence, behind: [String]) {
        let observer = try Observer(context.loaded)
        let deadline = steadySeconds() + max(endpoint.wait ?? 0, Deployment.usualWait)
        while true {
            let seen = await observer.observe([endpoint.sampledAfterChange])[0]
            let failed = seen.observations.filter { $0.chain == nil }.map(\.address)
            let behind = (leaves.flatMap(seen.addresses(notServing:)) + failed).map { $0 ?? endpoint.name.label }
                .distinct
            guard !behind.isEmpty, steadySeconds() < deadline else { return (seen, behind) }
            await rest(seconds: Deployment.probePause)
        }
    }

    /// The refusals of what the addresses serve now.
    func refusals(in seen: EndpointEvidence) -> [Finding] {
        let time = max(
            Date(), seen.chains.map(\.leaf.notBefore).filter { $0 < Date() + Certificate.clockSkew }.max() ?? Date())
        return evaluate(Evidence(endpoints: [seen]), fleet: context.fleet, purpose: .checkHosts, at: time).findings
            .filter {
                $0.isRefusal && $0.severity == .critical
            }
    }

    /// lego and acme.sh keep no earlier key, and nor does a server's own copy.
    private func keepPresentPairs(of served: ServedPair, besides new: PairBytes) throws {
        let own = served.lineage.flatMap { lineage in lineage.keyPath.map { (lineage.certificates, $0) } }
        let read = served.readers.map { (served.chain?.served ?? [], $0.use.keyPath) }
        for (certificates, path) in [own].compactMap(\.self) + read where certificates.first ?? new.leaf != new.leaf {
            guard let key = try? PrivateKey(try Files.read(path)), key.publicKey == certificates[0].key else {
                continue
            }
            try journal.keep(PairBytes(certificates, key: key.pem))
        }
    }

    private static func files(of use: CertificateUse, holding pair: PairBytes) throws(InputError) -> [FileState] {
        func state(_ path: String, _ bytes: [UInt8]) -> FileState {
            FileState(Files.resolved(path) ?? path, bytes: bytes, mode: path == use.keyPath ? 0o600 : 0o644)
        }
        guard use.keyPath != use.certificate.path else {
            // Anybody may be able to read a file that holds only certificates.
            guard Files.size(use.keyPath) <= 0 || Files.holdsPrivateKey(use.keyPath) else {
                throw InputError(
                    use.certificate.place, "the key of this certificate is not named in the same block; move it there")
            }
            return [state(use.keyPath, pair.combined)]
        }
        let issuers = use.issuers.map { state($0.path, pair.issuersPEM) }
        return [state(use.certificate.path, pair.chain), state(use.keyPath, pair.key)] + [issuers].compactMap(\.self)
    }
}

extension Endpoint {
    /// One address may stand for several servers, and each must have been reloaded.
    var sampledAfterChange: Endpoint {
        var sampled = self
        sampled.samples = max(samples, Endpoint.samplesAfterChange)
        return sampled
    }
}

extension ServerConfig {
    var testAndReload: String? { reload.map { "\(test) && \($0)" } }
}

extension ActionContext {
    /// systemd goes on with a unit's old command until it is told.
    func reloadUnits(changedBy journal: Journal) async throws(Failure) {
        guard machine.hasSystemd,
            journal.record.steps.flatMap(\.after).contains(where: { $0.path.contains("/systemd/") })
        else { return }
        try await run("systemctl daemon-reload", as: "systemctl daemon-reload")
    }
}
