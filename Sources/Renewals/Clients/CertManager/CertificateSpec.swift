import Documents
import Model
import Support

/// What cert-manager is asked to keep issued: a Certificate's spec, or the one that it writes for an Ingress, a Gateway
/// or a ListenerSet. Follows `pkg/controller/certificate-shim` in cert-manager 1.21.
struct CertificateSpec {
    private static let prefix: String = "cert-manager.io/"
    private static let servingKinds: Set<String> = ["Ingress", "Gateway", "ListenerSet"]

    let name: ObjectName
    let secret: ObjectName
    var names: [String]
    /// The object in which a change to it lasts.
    let source: Node
    /// The Certificate, if there is one yet.
    var certificate: Node?
    let issuer: ObjectName?
    let rotationPolicy: Node?
    let algorithm: Node?
    let size: Node?
    private let renewBefore: Node?
    private let renewBeforePercentage: Node?

    /// Nil for an object of another API group, such as Knative's Certificate.
    init?(certificate object: Node) throws(InputError) {
        guard object.objectName.kind == "Certificate",
            object["apiVersion"]?.text?.hasPrefix(CertificateSpec.prefix) != false
        else { return nil }
        guard let spec = object["spec"], !object.objectName.name.isEmpty else {
            throw object.error("a Certificate needs metadata.name and spec")
        }
        name = object.objectName
        secret = name.sibling("Secret", spec["secretName"]?.text ?? "")
        let written = (spec["dnsNames"]?.list ?? []) + (spec["ipAddresses"]?.list ?? []) + [spec["commonName"]]
        names = written.compactMap { $0?.text?.lowercased() }.distinct
        source = object
        certificate = object
        issuer = CertificateSpec.issuer(spec["issuerRef"]?["name"], kind: spec["issuerRef"]?["kind"]?.text, of: name)
        rotationPolicy = spec["privateKey"]?["rotationPolicy"]
        algorithm = spec["privateKey"]?["algorithm"]
        size = spec["privateKey"]?["size"]
        renewBefore = spec["renewBefore"]
        renewBeforePercentage = spec["renewBeforePercentage"]
    }

    private init(secret secretName: String, hosts: [String], of object: Node) {
        func setting(_ key: String) -> Node? { object.annotation(CertificateSpec.prefix + key) }
        name = object.objectName.sibling("Certificate", secretName)
        secret = name.sibling("Secret", secretName)
        let more = ["alt-names", "ip-sans"].flatMap { setting($0)?.text?.split(separator: ",") ?? [] }
        names = (hosts + more.map(\.trimmed)).map { $0.lowercased() }.distinct
        source = object
        issuer =
            CertificateSpec.issuer(setting("cluster-issuer"), kind: "ClusterIssuer", of: name)
            ?? CertificateSpec.issuer(setting("issuer"), kind: setting("issuer-kind")?.text, of: name)
        rotationPolicy = setting("private-key-rotation-policy")
        algorithm = setting("private-key-algorithm")
        size = setting("private-key-size")
        renewBefore = setting("renew-before")
        renewBeforePercentage = setting("renew-before-percentage")
    }

    /// Those that an annotated Ingress, Gateway or ListenerSet asks for, each named after its Secret.
    static func all(askedForBy object: Node) -> [CertificateSpec] {
        let hasIssuer = ["issuer", "cluster-issuer"].contains { object.annotation(prefix + $0) != nil }
        let wantsACME = ["true", "t", "1"].contains(object.annotation("kubernetes.io/tls-acme")?.text?.lowercased())
        guard servingKinds.contains(object.objectName.kind), hasIssuer || wantsACME else { return [] }
        let ofIngress = (object["spec"]?["tls"]?.list ?? []).flatMap { entry in
            (entry["hosts"]?.list ?? []).map { (secret: entry["secretName"]?.text, host: $0.text) }
        }
        let ofListeners = terminatingListeners(of: object).flatMap { listener in
            (listener["tls"]?["certificateRefs"]?.list ?? []).filter { reference in
                reference["kind"]?.text ?? "Secret" == "Secret"
                    && [nil, object.objectName.namespace].contains(reference["namespace"]?.text)
            }
            .map { (secret: $0["name"]?.text, host: listener["hostname"]?.text) }
        }
        return (ofIngress + ofListeners).filter { $0.host != nil }.grouped(by: \.secret).compactMap { same in
            same[0].secret.map { CertificateSpec(secret: $0, hosts: same.compactMap(\.host), of: object) }
        }
    }

    var isAuthority: Bool { certificate?["spec"]?["isCA"]?.text == "true" }

    /// The Secret in which the key of a renewal that has begun is waiting.
    var nextKeySecret: ObjectName? {
        certificate?["status"]?["nextPrivateKeySecretName"]?.text.map { name.sibling("Secret", $0) }
    }

    /// Follows `pkg/util/pki/renewaltime.go`.
    func schedule() throws(InputError) -> RenewalSchedule {
        if certificate?["spec"]?["renewal"]?["policy"]?.text == "Disabled" { return .byHand }
        let percent = try renewBeforePercentage?.value("renewBeforePercentage", "a whole number") { Int($0) }
        return .exactly(
            timeLeft: try renewBefore?.value("renewBefore", "a duration such as 720h", CertificateSpec.seconds),
            elsePartLeft: percent.flatMap { (1...99).contains($0) ? Double($0) / 100 : nil } ?? 1 / 3)
    }

    /// An algorithm that is not stated means RSA.
    var keyKind: PublicKey.Kind {
        let bits = size?.text.flatMap { Int($0) }.flatMap { $0 > 0 ? $0 : nil }
        return switch algorithm?.text?.lowercased() {
        case "ecdsa": .ec(curve: "P-\(bits ?? 256)")
        case "ed25519": .other(name: "Ed25519")
        default: .rsa(bits: bits ?? 2048)
        }
    }

    /// How to set `rotationPolicy: Never` where nothing will set it back.
    var reuseAdvice: String {
        let sourceName = source.objectName
        let annotation = CertificateSpec.prefix + "private-key-rotation-policy=Never"
        let patch = #"{"spec":{"privateKey":{"rotationPolicy":"Never"}}}"#
        let owner = sourceName.kind == "Certificate" ? source.owner : sourceName
        if let owner, !CertificateSpec.servingKinds.contains(owner.kind) {
            return "Set rotationPolicy Never through \(owner), which writes this Certificate and would undo a patch."
        }
        let command =
            owner?.command("annotate", annotation, "--overwrite")
            ?? sourceName.command("patch", "--type", "merge", "-p", patch)
        let isDeployed =
            source.label("app.kubernetes.io/managed-by") != nil
            || source.label("kustomize.toolkit.fluxcd.io/name") != nil
            || source.annotation("argocd.argoproj.io/tracking-id") != nil
        return "Run \(command)." + (isDeployed ? " Make the same change in the files that it is deployed from." : "")
    }

    private static func issuer(_ name: Node?, kind: String?, of certificate: ObjectName) -> ObjectName? {
        name?.text.map { ObjectName(kind ?? "Issuer", $0, in: kind == "ClusterIssuer" ? nil : certificate.namespace) }
    }

    private static func terminatingListeners(of object: Node) -> [Node] {
        let ignored = object.annotation(prefix + "ignore-tls-listeners")?.text?.split(separator: ",").map(\.trimmed)
        return (object["spec"]?["listeners"]?.list ?? []).filter { listener in
            listener["tls"]?["mode"]?.text ?? "Terminate" == "Terminate"
                && ignored?.contains(listener["name"]?.text ?? "") != true
        }
    }

    /// A duration as Go writes it, such as `1h30m0s`.
    private static func seconds(_ text: String) -> Double? {
        guard text.wholeMatch(of: compiledOnce(/(?:[\d.]+(?:ms|h|m|s))+|0/)) != nil else { return nil }
        return text.matches(of: compiledOnce(/([\d.]+)(ms|h|m|s)/)).map {
            (Double($0.1) ?? 0) * (Double(span: "1" + $0.2) ?? 0)
        }
        .reduce(0, +)
    }
}
