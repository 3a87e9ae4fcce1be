import Checks
import Documents
import FoundationEssentials
import Kubernetes
import Loading
import Model
import Renewals
import Support
import Verdicts

/// Judges the deletion of a Secret. cert-manager would fill it again with a new key, which the webhook would deny, and
/// the host would be left with no certificate at all.
struct DeletionReview {
    private static let allowAnnotation: String = "pinwatch/allow-delete"
    private static let namespaceController: String = "system:serviceaccount:kube-system:namespace-controller"

    private let request: AdmissionRequest
    private let secret: Node
    private let admission: Admission
    private var catalog: ReleaseCatalog { admission.catalog }

    init(_ request: AdmissionRequest, secret: Node, admission: Admission) {
        self.request = request
        self.secret = secret
        self.admission = admission
    }

    var reply: AdmissionReply {
        guard request.user != DeletionReview.namespaceController, SecretReview.hasKey(secret),
            let chain = admission.chain(inSecret: secret), let loss = loss(of: chain), !isNamespaceGoing
        else { return .admit }
        let endpoints = loss.compactMap(\.endpoint).distinct
        let place = endpoints.isEmpty ? "" : " at \(listed(endpoints.map(\.label)))"
        let certain = loss.filter(\.isRefusal).compactMap(\.release).distinct
        let who =
            certain.isEmpty
            ? "nothing tells whether all users would accept another\(place)"
            : "without it \(ReleaseInfo.title(of: certain)) would be locked out\(place)"
        let cause = "\(request.name) holds the key \(chain.leaf.pin), and \(who)."
        guard let reason else {
            let annotate = request.name.command("annotate", DeletionReview.allowAnnotation + "=true", "--overwrite")
            return AdmissionReply(
                denial:
                    "\(cause) To force a renewal, run `cmctl renew` on its Certificate. To delete it anyway, save a copy, and run \(annotate)."
            )
        }
        var outcome = AdmissionOutcome(
            request.name, user: request.user, endpoints: endpoints.isEmpty ? [admission.fallbackEndpoint] : endpoints,
            key: chain.leaf.pin, scope: .hook("deletion of \(request.name)"))
        (outcome.action, outcome.isDeletion, outcome.overrideReason) = (.overridden, true, reason)
        return AdmissionReply(warnings: [cause, AdmissionOverride.warning], outcome: outcome)
    }

    /// What a new key would do to the users. Nil if it would do nothing.
    private func loss(of chain: Chain) -> [Finding]? {
        let leaf = chain.leaf
        let change: Change
        if leaf.traits.contains(.authority), catalog.pinnedEndpoints(named: leaf.hostNames).isEmpty {
            change = .authority(leaf, successors: [])
        } else {
            let known = catalog.watchedEndpoints.filter { leaf.covers($0.host) } + admission.namelessEndpoints
            let endpoints = (catalog.pinnedEndpoints(named: leaf.hostNames) + known).distinct(by: \.name).filter {
                $0.isServedFromHere && mayServe(leaf, at: $0)
            }
            guard !endpoints.isEmpty else { return nil }
            change = .key(admission.searcher.searched(RequestedKey(madeUpAfter: chain, for: endpoints)))
        }
        let result = review(change, catalog: catalog, at: Date())
        return result.decision.goesAhead ? nil : result.objections
    }

    /// Where no probe has seen what the host serves, this may be it.
    private func mayServe(_ leaf: Certificate, at endpoint: Endpoint) -> Bool {
        let seen = admission.lookup(endpoint.host).flatMap(\.chains)
        return seen.isEmpty ? leaf.covers(endpoint.host) : seen.contains { $0.leaf.key == leaf.key }
    }

    /// `pinwatch/allow-pin` does not count, since it stays on a Secret from the day that its key was let in.
    private var reason: String? {
        func text(_ name: String) -> String? {
            secret.annotation(name)?.text.flatMap { ["", "false"].contains($0) ? nil : $0 }
        }
        guard let given = text(DeletionReview.allowAnnotation) ?? text(AdmissionOverride.ignoreAnnotation) else {
            return nil
        }
        return String((text(AdmissionOverride.reasonAnnotation) ?? given).prefix(Limits.reasonCharacters))
    }

    /// A cluster that does not answer shows no such thing.
    private var isNamespaceGoing: Bool {
        guard let api = admission.api, let namespace = request.name.namespace else { return false }
        do { return try api.isTerminating(namespace: namespace) } catch { return false }
    }
}
