import Documents
import Model
import Rules
import Support

/// The way out of a denial. Follows `pkg/controller/certificates` in cert-manager 1.21: a renewal that has begun keeps
/// its key in a Secret of its own, and keeps its certificate in its request, until that object is deleted.
struct AdmissionAdvice {
    let request: AdmissionRequest
    let outcome: AdmissionOutcome
    /// Set if the cluster has been listed, and has its Certificate.
    let lineage: Lineage?
    let canOverride: Bool

    var text: String { (steps + (canOverride ? [override] : [])).joined(separator: " ") }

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
        guard isRequest || isAboutKey && outcome.replaced?.pin != outcome.key else {
            let fixes = outcome.reasons.gravestFirst.prefix(1).map(\.fix)
            return lead + fixes
                + (canOverride
                    ? [
                        condition
                            + "Then delete the newest CertificateRequest of \(certificate), so that it orders again."
                    ] : [])
        }
        guard isRequest || request.oldObject != nil else {
            return lead + ["Restore \(request.name) with a key that the releases pin.", condition + reuse, deletion]
        }
        let hasOtherIssuer = !isRequest && outcome.issued?.names.issuer != outcome.replaced?.names.issuer
        return lead + [condition + reuse, deletion, "Do not delete the served Secret, which holds the pinned key."]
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
    private var override: String {
        let annotation = "\(AdmissionRequest.overrideAnnotation)=\(outcome.key)"
        guard isRequest || request.oldObject != nil else {
            return "To admit this key anyway, give the Secret the annotation \(annotation)."
        }
        let command = (isRequest ? certificate : request.name).command("annotate", annotation, "--overwrite")
        return "To admit this key anyway, run \(command)\(isRequest ? ", and annotate its Secret alike" : "")."
    }
}
