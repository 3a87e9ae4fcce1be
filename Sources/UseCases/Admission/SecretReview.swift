import Documents
import FoundationEssentials
import Loading
import Model
import Rules
import Support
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
    private var fleet: Fleet { admission.fleet }

    init(_ request: AdmissionRequest, object: Node, admission: Admission) {
        self.request = request
        self.object = object
        self.admission = admission
    }

    var reply: AdmissionReply {
        // cert-manager applies the same pair again whenever a label drifts.
        guard request.oldObject.map(SecretReview.contents) != SecretReview.contents(of: object) else { return .admit }
        let old = request.oldObject.flatMap { try? pair(in: $0) }
        do throws(InputError) {
            var new = try pair(in: object)
            if old?.key != nil, new.key == nil, new.loadErrors.isEmpty {
                new.loadErrors = [InputError(file: "\(request.name)", "It would have no tls.key.")]
            }
            return reply(to: new, replacing: old?.chain)
        } catch {
            // What cannot be read names no host, so only the pair that it replaces can show that it matters.
            guard let old else {
                let isEmpty =
                    (try? Kubernetes.member("tls.crt", of: object)) == nil
                    && object["data"]?["tls.crt"]?.text ?? "" == ""
                return isEmpty ? .admit : AdmissionReply(warnings: ["Nothing was judged. \(error)."])
            }
            return reply(to: Pair(chain: old.chain, loadErrors: [error]), replacing: old.chain)
        }
    }

    private func reply(to new: Pair, replacing old: Chain?) -> AdmissionReply {
        let leaf = new.chain.leaf
        let time = Installation.time(ofJudging: leaf)
        let nameless = admission.namelessEndpoints.filter { endpoint in
            let pins = fleet.releases.flatMap { $0.policiesWithoutValidation(for: endpoint.host) }.flatMap(\.pins)
            return [leaf, old?.leaf].compactMap(\.self).contains { own in pins.contains { $0.matches(own, position: 0) }
            }
        }
        let pinned = (fleet.pinnedEndpoints(named: leaf.hostNames + (old?.leaf.hostNames ?? [])) + nameless).distinct(
            by: \.name)
        if pinned.isEmpty, let old, old.leaf.traits.contains(.authority),
            let reply = reply(toAuthority: new, replacing: old)
        {
            return reply
        }
        var candidate = Candidate(new.chain, for: fleet.endpoints(serving: leaf, beside: nameless), replacing: old)
        candidate.key = new.key
        candidate.loadErrors = new.loadErrors
        candidate = admission.searcher.searched(candidate)
        let isPinned = !pinned.isEmpty || !candidate.files.keyHits.isEmpty
        let isListed = candidate.endpoints.contains { !fleet.listedEndpoints(of: $0.host).isEmpty }
        let endpoints = pinned.isEmpty ? candidate.endpoints : pinned
        guard !endpoints.isEmpty, isPinned || isListed || fleet.releases.contains(where: \.mayPinUnnamedHosts) else {
            return .admit
        }

        let evaluation = evaluate(
            Evidence(candidates: [candidate]), fleet: fleet, purpose: old == nil ? .gate : .hook, at: time)
        let inUse = old ?? admission.chainInUse(at: endpoints, like: leaf.key)
        let isChange = inUse.map { !new.chain.keepsKeyAndRoot(of: $0, in: fleet, at: time) } ?? false
        let reply = admission.reply(
            to: request, outcome(for: leaf, replacing: inUse?.leaf, at: endpoints.map(\.name)),
            denying: evaluation.reasonsToDeny(isPinned: isPinned, isChange: isChange),
            findings: evaluation.findings.filter { $0.port != nil || $0.release == nil || $0.gap != nil })
        if let outcome = reply.outcome, outcome.action != .denied, !request.isDryRun {
            admission.remember(new.chain, at: outcome.endpoints)
        }
        return reply
    }

    /// Once a CA's Secret is overwritten, its key is gone. Nil if no release rests on that key.
    private func reply(toAuthority new: Pair, replacing old: Chain) -> AdmissionReply? {
        var evidence = Evidence()
        evidence.replacedAuthority = (old.leaf, new.chain.served + new.chain.paths.flatMap(\.certificates))
        let evaluation = evaluate(evidence, fleet: fleet, purpose: .key, at: Date())
        let lockouts = evaluation.findings.filter { $0.code == .lockout && $0.severity == .critical }
        guard !lockouts.isEmpty else { return nil }
        let outcome = outcome(for: new.chain.leaf, replacing: old.leaf, at: lockouts.compactMap(\.endpoint).distinct)
        return admission.reply(to: request, outcome, denying: lockouts, findings: [])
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

    private func pair(in secret: Node) throws(InputError) -> Pair {
        guard let certificates = try Kubernetes.member("tls.crt", of: secret) else {
            throw secret.error("It would have no tls.crt.")
        }
        var errors: [InputError] = []
        var file: ChainFile
        do {
            file = try ChainFile(certificates, key: try Kubernetes.member("tls.key", of: secret), password: nil)
        } catch {
            errors = [error]
            file = try ChainFile(certificates, key: nil, password: nil)
        }
        do {
            return Pair(
                chain: try admission.chain(of: file.certificates), key: file.key, loadErrors: errors + file.loadErrors)
        } catch {
            throw secret.error(error.description)
        }
    }

    private static func contents(of secret: Node) -> [String?] {
        members.flatMap { [secret["data"]?[$0]?.text, secret["stringData"]?[$0]?.text] }
    }
}
