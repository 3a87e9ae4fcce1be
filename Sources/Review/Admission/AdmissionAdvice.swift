import Checks
import Config
import Documents
import Kubernetes
import Model
import Renewals
import Support
import Wording

/// The way out of a denial. Follows `pkg/controller/certificates` in cert-manager 1.21: a renewal that has begun keeps
/// its key in a Secret of its own, and keeps its certificate in its request, until that object is deleted.
struct AdmissionAdvice {
    let request: AdmissionRequest
    let outcome: AdmissionOutcome
    /// Set if the cluster has been listed, and has its Certificate.
    let lineage: Lineage?
    let override: AdmissionOverride

    var text: String { (steps + override.hashes.prefix(1).map(admitting)).joined(separator: " ") }

    private var certificate: ObjectName { lineage?.object ?? request.likelyCertificate }
    private var isRequest: Bool { outcome.issued == nil }
    private var condition: String { request.certificate != nil || lineage != nil ? "" : "If cert-manager wrote this: " }

    private var steps: [String] {
        let isAboutKey =
            outcome.reasons.allSatisfy { $0.gap != nil }
            || outcome.reasons.contains { $0.code == .lockout && !$0.isLockoutByDevices }
        let lead =
            outcome.reasons.contains { $0.gap == nil }
            ? [] : ["The key or the root would change, and nothing tells whether all users would connect."]
        guard isAboutKey && outcome.replaced?.pin != outcome.key && !override.hashes.isEmpty else {
            guard !override.hashes.isEmpty else {
                return ["Write the chain, leaf first, to tls.crt and its unencrypted key to tls.key, both in PEM."]
            }
            let fixes = outcome.reasons.mostSevereFirst.prefix(1).map(\.fix)
            return lead + fixes + [
                condition + "Then delete the newest CertificateRequest of \(certificate), so that it orders again."
            ]
        }
        // With no Secret to take the key from, cert-manager makes one whatever the policy says.
        guard isRequest ? lineage == nil || lineage?.leaf != nil : request.oldObject != nil else {
            return lead + [
                "Restore \(lineage?.secret ?? request.name) with a key that the releases pin.", condition + reuse,
                deletion,
            ]
        }
        let hasOtherIssuer = !isRequest && outcome.issued?.names.issuer != outcome.replaced?.names.issuer
        return lead + [
            condition + reuse, deletion,
            "Keep the served Secret, which holds the pinned key; if it is gone, restore it first.",
        ]
            + (hasOtherIssuer ? ["The issuer has changed too, so a release that pins a CA needs that CA back."] : [])
    }

    private var reuse: String {
        let patch = certificate.command(
            "patch", "--type", "merge", "-p", #"{"spec":{"privateKey":{"rotationPolicy":"Never"}}}"#)
        let unlisted =
            "Run \(patch). If an Ingress or a Gateway owns that Certificate, annotate that with cert-manager.io/private-key-rotation-policy=Never instead."
        return "Set rotationPolicy to Never. " + (lineage?.reuseAdvice ?? unlisted)
    }

    private var deletion: String {
        let lead =
            "Then delete the Secret with the label cert-manager.io/next-private-key, which holds the refused key: "
        if let name = request.object?.annotation("cert-manager.io/private-key-secret-name")?.text {
            return lead + request.name.sibling("Secret", name).command("delete") + "."
        }
        let namespace = certificate.namespace.map { " -n " + $0.shellWord } ?? ""
        let name =
            "kubectl get certificate \(certificate.name.shellWord)\(namespace) -o 'jsonpath={.status.nextPrivateKeySecretName}'"
        return lead + "`kubectl delete secret\(namespace) \"$(\(name))\"`."
    }

    /// cert-manager copies a Certificate's annotations to its requests, and not to its Secret.
    private func admitting(_ hash: Pin) -> String {
        let annotation = "\(AdmissionOverride.allowAnnotation)=\(hash)"
        guard isRequest || request.oldObject != nil else {
            return "To admit it anyway, give the Secret the annotation \(annotation)."
        }
        let command = (isRequest ? certificate : request.name).command("annotate", annotation, "--overwrite")
        return "To admit it anyway, run \(command)\(isRequest ? ", and annotate its Secret alike" : "")."
    }
}
