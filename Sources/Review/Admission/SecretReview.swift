import Checks
import Documents
import FoundationEssentials
import Kubernetes
import Loading
import Model
import PKI
import Renewals
import Support
import Surveying
import Verdicts

/// Judges a new Secret as the gate would, and a changed one as the hook would.
struct SecretReview {
    /// What a Secret holds.
    private struct Pair {
        let chain: Chain
        var key: KeyFile?
        var loadErrors: [InputError]
    }

    private static let members: [String] = ["tls.crt", "tls.key"]

    private let request: AdmissionRequest
    private let object: Node
    private let admission: Admission
    private var catalog: ReleaseCatalog { admission.catalog }

    init(_ request: AdmissionRequest, object: Node, admission: Admission) {
        self.request = request
        self.object = object
        self.admission = admission
    }

    var reply: AdmissionReply {
        // cert-manager applies the same pair again whenever a label drifts.
        guard request.oldObject.map(SecretReview.contents) != SecretReview.contents(of: object) else { return .admit }
        let old = request.oldObject.flatMap(admission.chain(inSecret:))
        do throws(InputError) {
            var new = try pair(in: object)
            if old != nil, request.oldObject.map(SecretReview.hasKey) == true, new.key == nil, new.loadErrors.isEmpty {
                new.loadErrors = [object.error("it would have no tls.key")]
            }
            return reply(to: new, replacing: old)
        } catch {
            // What cannot be read names no host, so only the pair that it replaces can show that it matters.
            guard let old else {
                let isEmpty = ["data", "stringData"].allSatisfy { object[$0]?["tls.crt"]?.text ?? "" == "" }
                return isEmpty ? .admit : AdmissionReply(warnings: ["Nothing was judged. \(error)."])
            }
            return reply(to: Pair(chain: old, loadErrors: [error]), replacing: old)
        }
    }

    private func reply(to new: Pair, replacing old: Chain?) -> AdmissionReply {
        let leaf = new.chain.leaf
        let time = leaf.momentToJudge(at: Date())
        let nameless = admission.namelessEndpoints.filter { endpoint in
            let pins = catalog.releases.flatMap { $0.policiesWithoutValidation(for: endpoint.host) }.flatMap(\.pins)
            return [leaf, old?.leaf].compactMap(\.self).contains { own in pins.contains { $0.matches(own, position: 0) }
            }
        }
        let named = (catalog.pinnedEndpoints(named: leaf.hostNames + (old?.leaf.hostNames ?? [])) + nameless).distinct(
            by: \.name)
        let pinned = named.filter(\.isServedFromHere)
        if let old, old.leaf.traits.contains(.authority), catalog.pinnedEndpoints(named: old.leaf.hostNames).isEmpty,
            let reply = reply(toAuthority: new, replacing: old)
        {
            return reply
        }
        guard named.isEmpty || !pinned.isEmpty else { return .admit }
        var candidate = Candidate(
            new.chain, for: catalog.endpoints(serving: leaf, beside: nameless).filter(\.isServedFromHere),
            replacing: old)
        candidate.key = new.key
        candidate.loadErrors = new.loadErrors
        candidate = admission.searcher.searched(candidate)
        let isPinned = !pinned.isEmpty || !candidate.files.keyHits.isEmpty
        let isListed = candidate.endpoints.contains { !catalog.listedEndpoints(of: $0.host).isEmpty }
        let endpoints = pinned.isEmpty ? candidate.endpoints : pinned
        guard !endpoints.isEmpty, isPinned || isListed || catalog.releases.contains(where: \.mayPinUnnamedHosts) else {
            return .admit
        }

        let inUse = old ?? admission.chainInUse(at: endpoints, like: leaf.key)
        candidate.served = inUse
        let isChange = inUse.map { !new.chain.keepsKeyAndRoot(of: $0, in: catalog, at: time) } ?? false
        let change: Change = old == nil ? .chain(candidate) : .renewal([candidate])
        let result = review(.write(change, isPinned: isPinned, isChange: isChange), catalog: catalog, at: time)
        var reply = admission.reply(
            to: request, outcome(for: leaf, replacing: inUse?.leaf, at: endpoints.map(\.name)), by: result,
            warningOf: result.evaluation.findings.filter { $0.port != nil || $0.release == nil || $0.gap != nil })
        if let outcome = reply.outcome, outcome.action != .denied, !request.isDryRun {
            admission.remember(new.chain, at: outcome.endpoints)
        }
        // The certificate in use, written again, renews nothing.
        if reply.outcome?.action == .admitted, inUse?.leaf == leaf { reply.outcome = nil }
        return reply
    }

    /// Once a CA's Secret is overwritten, its key is gone. Nil if no release rests on that key, or may.
    private func reply(toAuthority new: Pair, replacing old: Chain) -> AdmissionReply? {
        let loss = review(.authority(old.leaf, successors: []), catalog: catalog, at: Date())
        guard !loss.decision.isSafe else { return nil }
        let leaf = new.chain.leaf
        let isWhole = leaf.traits.contains(.authority) && new.loadErrors.isEmpty && new.key?.key ?? leaf.key == leaf.key
        let successors = new.chain.served + new.chain.paths.flatMap(\.certificates)
        let result = isWhole ? review(.authority(old.leaf, successors: successors), catalog: catalog, at: Date()) : loss
        guard !result.decision.isSafe || leaf != old.leaf else { return .admit }
        let known = loss.objections.compactMap(\.endpoint).distinct
        var proposed = outcome(for: leaf, replacing: old.leaf, at: known.isEmpty ? [admission.fallbackEndpoint] : known)
        proposed.isOfAuthority = true
        return admission.reply(to: request, proposed, by: result, warningOf: [])
    }

    private func outcome(for leaf: Certificate, replacing old: Certificate?, at endpoints: [HostPort])
        -> AdmissionOutcome
    {
        var outcome = AdmissionOutcome(
            request.name, user: request.user, endpoints: endpoints, key: leaf.pin, scope: .hook("\(request.name)"))
        outcome.alsoEnds = [.hook("request for \(request.likelyCertificate)")]
        outcome.issued = leaf
        outcome.replaced = old
        return outcome
    }

    static func hasKey(_ secret: Node) -> Bool {
        ["data", "stringData"].contains { secret[$0]?["tls.key"]?.text ?? "" != "" }
    }

    private func pair(in secret: Node) throws(InputError) -> Pair {
        guard let file = try Manifests.member("tls.crt", of: secret) else {
            throw secret.error("it would have no tls.crt")
        }
        var certificates: [Certificate]
        var key: KeyFile?
        var errors: [InputError] = []
        do throws(InputError) {
            let keyFile = try Manifests.member("tls.key", of: secret)
            let whole = try ChainFile(file, key: keyFile, password: nil)
            certificates = whole.certificates
            key = whole.key
            errors =
                whole.loadErrors
                + [file, keyFile].compactMap(\.self).filter { !$0.mentions("-----BEGIN") }.map {
                    InputError(file: $0.name, "is not PEM")
                }
        } catch {
            // A server may skip what is damaged, and serve the rest.
            certificates = KeyMaterial.readableCertificates(in: file)
            errors = [error]
            guard !certificates.isEmpty else { throw error }
        }
        do { return Pair(chain: try admission.chain(of: certificates), key: key, loadErrors: errors) } catch {
            throw secret.error(error.description)
        }
    }

    private static func contents(of secret: Node) -> [String?] {
        members.flatMap { [secret["data"]?[$0]?.text, secret["stringData"]?[$0]?.text] }
    }
}

extension Endpoint {
    /// Where a CDN holds the key that apps see, a cluster's certificate for the same name is only the origin's.
    var isServedFromHere: Bool { managedBy == nil }
}
