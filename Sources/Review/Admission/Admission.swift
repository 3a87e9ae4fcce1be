import Checks
import Config
import Documents
import FoundationEssentials
import Kubernetes
import Loading
import Model
import PKI
import Renewals
import Support
import Surveying
import System
import Verdicts

/// Answers a Kubernetes API server, for one loaded config. It changes nothing outside itself, and any thread may ask it.
package final class Admission: Sendable {
    /// The latest that the daemon knows of a host.
    package typealias Lookup = @Sendable (Host) -> [EndpointEvidence]

    private static let mostRemembered: Int = 10_000
    /// The API server is waiting for the answer.
    private static let clusterTimeout: Double = 3

    let catalog: ReleaseCatalog
    let searcher: KeySearcher
    /// Where pins take the place of validation, a certificate need not name its host.
    let namelessEndpoints: [Endpoint]
    private let builder: Locked<ChainBuilder>
    let lookup: Lookup
    /// Nil if the config names no cluster.
    let api: ClusterAPI?
    private let cluster: @Sendable () -> [Lineage]
    /// The last chain that was let into a Secret, for hosts that no probe reaches.
    private let admitted: Locked<[HostPort: Chain]> = Locked([:])

    package init(
        _ loaded: LoadedConfig, catalog: ReleaseCatalog, lookup: @escaping Lookup,
        cluster: @escaping @Sendable () -> [Lineage]
    ) throws(InputError) {
        self.catalog = catalog
        self.lookup = lookup
        self.cluster = cluster
        api = loaded.config.cluster.map {
            ClusterAPI($0, environment: loaded.options.environment, timeout: Admission.clusterTimeout)
        }
        builder = Locked(try loaded.chainBuilder())
        searcher = loaded.keySearcher.searching(catalog.releases)
        namelessEndpoints = catalog.watchedEndpoints.filter { endpoint in
            catalog.releases.contains { !$0.policiesWithoutValidation(for: endpoint.host).isEmpty }
        }
    }

    package func answer(_ request: AdmissionRequest) -> AdmissionReply {
        if let deleted = request.deleted, request.name.kind == "Secret" {
            return DeletionReview(request, secret: deleted, admission: self).reply
        }
        guard let object = request.object else { return .admit }
        switch request.name.kind {
        case "Secret": return SecretReview(request, object: object, admission: self).reply
        // A request's spec cannot be changed.
        case "CertificateRequest": return request.oldObject == nil ? answer(request, of: object) : .admit
        default: return warnings(about: object, replacing: request.oldObject)
        }
    }

    /// A key that would be refused is denied before a CA is asked.
    private func answer(_ request: AdmissionRequest, of object: Node) -> AdmissionReply {
        let wanted: CertificateRequest
        do { wanted = try RequestFile(object: object).request } catch {
            return AdmissionReply(warnings: ["Nothing was judged. \(error)."])
        }
        let lineage = lineage(named: request.likelyCertificate)
        let earlierNames = lineage?.leaf?.hostNames ?? []
        let endpoints = catalog.endpoints(mayBePinnedAmong: wanted.hostNames + earlierNames).filter(\.isServedFromHere)
        guard let first = endpoints.first else { return .admit }
        let inUse = lineage.flatMap { try? chain(of: $0.certificates) } ?? chainInUse(at: endpoints, like: wanted.key)
        let change = Change.write(
            .key(searcher.searched(RequestedKey(wanted, for: endpoints, replacing: inUse))),
            isPinned: catalog.pins(first.host),
            isChange: inUse.map { $0.leaf.key != wanted.key } ?? false)
        let result = review(change, catalog: catalog, at: Date())
        var outcome = AdmissionOutcome(
            request.name, user: request.user, endpoints: endpoints.map(\.name), key: wanted.key.pin,
            scope: .hook("request for \(request.likelyCertificate)"))
        outcome.replaced = inUse?.leaf
        return reply(to: request, outcome, by: result, warningOf: result.evaluation.findings)
    }

    /// Warns of a Certificate, an Ingress or a Gateway whose renewal will bring a refused key. None is denied.
    private func warnings(about object: Node, replacing old: Node?) -> AdmissionReply {
        let time = Date()
        let found = CertManagerObjects([object]).lineages()
        var evidence = RenewalSurvey()
        let before = CertManagerObjects([old].compactMap(\.self)).lineages().lineages
        for var lineage in found.lineages {
            let known = cluster()
            let earlier = before.first { $0.object == lineage.object || before.count == 1 && found.lineages.count == 1 }
            lineage.droppedNames = (earlier?.names ?? []).filter { !lineage.names.contains($0) }
            if let secret = earlier?.secret, secret != lineage.secret, lineage.keepsKey {
                lineage.nextKey = .unknown
                lineage.reason = "It no longer fills \(secret), and a new Secret gets a new key."
                lineage.fix = "Copy tls.key into the new Secret first."
            }
            let above = known.flatMap(\.authorities).first { $0.object == lineage.object }
            lineage.certificates = (above ?? known.first { $0.object == lineage.object })?.certificates ?? []
            let below = known.filter { $0.authorities.contains { $0.object == lineage.object } }.map { child in
                var adjusted = child
                adjusted.nextKey = .kept(nil)
                adjusted.authorities = [lineage]
                return adjusted
            }
            evidence.endpoints += ([lineage] + below).flatMap { self.evidence(for: $0, at: time) }
        }
        guard !evidence.endpoints.isEmpty else { return .admit }
        let findings = evaluate(evidence, catalog: catalog, at: time).findings.filter {
            [.renewalWillRekey, .renewalUnknown, .nameDropped].contains($0.code) && $0.port != nil
                || $0.gap?.kind == .unknownVerdict
        }
        return AdmissionReply(warnings: AdmissionReply.sentences(of: findings, fixes: true))
    }

    /// With the names that the object asks for, which a certificate in use may not have yet.
    private func evidence(for lineage: Lineage, at time: Date) -> [EndpointEvidence] {
        catalog.endpoints(mayBePinnedAmong: lineage.names + lineage.droppedNames).filter(\.isServedFromHere).map {
            endpoint in
            var files = EndpointFiles()
            files.lineages = [lineage]
            let lineageChain = try? chain(of: lineage.certificates)
            guard let base = lineageChain ?? chainInUse(at: [endpoint], like: nil) else {
                return EndpointEvidence(endpoint, files: files, at: time)
            }
            files.issued[base.leaf] = lineageChain
            return EndpointEvidence(endpoint, candidate: base, files: files, at: time)
        }
    }

    func reply(
        to request: AdmissionRequest, _ proposed: AdmissionOutcome, by result: ChangeReview,
        warningOf findings: [Finding]
    ) -> AdmissionReply {
        var outcome = proposed
        guard !result.decision.goesAhead else {
            return AdmissionReply(warnings: AdmissionReply.sentences(of: findings), outcome: outcome)
        }
        let reasons = result.objections
        outcome.reasons = reasons
        let override = AdmissionOverride(outcome)
        guard !override.isGiven(by: request) else {
            outcome.action = .overridden
            outcome.overrideReason = AdmissionOverride.reason(in: request)
            let warnings = AdmissionReply.sentences(of: reasons) + [AdmissionOverride.warning]
            return AdmissionReply(warnings: warnings, outcome: outcome)
        }
        outcome.action = .denied
        outcome.isReplacedServed = outcome.endpoints.allSatisfy { name in
            lookup(name.host).contains {
                $0.endpoint.name == name && $0.chains.contains { $0.leaf == outcome.replaced }
            }
        }
        let known = lineage(named: request.likelyCertificate) ?? cluster().first { $0.secret == request.name }
        outcome.fix = AdmissionAdvice(request: request, outcome: outcome, lineage: known, override: override).text
        return AdmissionReply(outcome: outcome)
    }

    func chain(of certificates: [Certificate]) throws(Failure) -> Chain {
        try builder.withLock { builder throws(Failure) in try builder.chain(from: certificates.map(\.der)) }
    }

    /// Of a pair that is replaced or deleted, only the chain matters, and reading a key takes OpenSSL milliseconds.
    func chain(inSecret secret: Node) -> Chain? {
        guard let file = try? Manifests.member("tls.crt", of: secret) else { return nil }
        let certificates = (try? KeyMaterial(file).leafFirst) ?? KeyMaterial.readableCertificates(in: file)
        return certificates.isEmpty ? nil : try? chain(of: certificates)
    }

    /// The one with `key` if there is one, else one with its type of key.
    func chainInUse(at endpoints: [Endpoint], like key: PublicKey?) -> Chain? {
        let chains = endpoints.flatMap { endpoint in
            lookup(endpoint.host).flatMap(\.chains).filter { $0.leaf.covers(endpoint.host) }
                + admitted.withLock { [$0[endpoint.name]].compactMap(\.self) }
        }
        return chains.first { $0.leaf.key == key } ?? chains.first { $0.leaf.key.kind.family == key?.kind.family }
            ?? chains.first
    }

    /// Where an outcome is recorded that bears on no known endpoint.
    var fallbackEndpoint: HostPort {
        catalog.watchedEndpoints.first?.name ?? HostPort(HostPattern.everyHost.samples[0])
    }

    func remember(_ chain: Chain, at endpoints: [HostPort]) {
        admitted.withLock { admitted in
            if admitted.count > Admission.mostRemembered { admitted = [:] }
            for name in endpoints { admitted[name] = chain }
        }
    }

    private func lineage(named certificate: ObjectName) -> Lineage? { cluster().first { $0.object == certificate } }
}
