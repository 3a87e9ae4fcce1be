import Documents
import FoundationEssentials
import Model
import PKI
import Support

/// Certificates and annotated Ingresses, with their Secrets if those are in the same file.
enum CertManager: ACMEClient {
    static let name: String = "cert-manager"

    private static let annotation: String = "cert-manager.io/private-key-rotation-policy"

    static func usualPlaces(on machine: Machine) -> [String] { [] }

    static func lineages(in file: InputFile, on machine: Machine) throws -> [Lineage]? {
        guard Kubernetes.looksLikeManifest(file) else { return nil }
        let objects = try Kubernetes.objects(in: file)
        func all(_ kind: String) -> [Node] { objects.filter { $0["kind"]?.text == kind } }
        let secrets = Dictionary(all("Secret").map { (identity($0["metadata"]?["name"], in: $0), $0) }) { $1 }
        let certificates = all("Certificate")
        var lineages = try certificates.map {
            try lineage(ofCertificate: $0, secret: secrets[identity($0["spec"]?["secretName"], in: $0)])
        }
        let covered = Set(certificates.map { identity($0["spec"]?["secretName"], in: $0) })
        for ingress in all("Ingress") {
            let notes = ingress["metadata"]?["annotations"]
            guard notes?["cert-manager.io/cluster-issuer"] ?? notes?["cert-manager.io/issuer"] != nil else { continue }
            for entry in ingress["spec"]?["tls"]?.list ?? []
            where !covered.contains(identity(entry["secretName"], in: ingress)) {
                var lineage = try lineage(
                    entry["secretName"]?.text ?? "", of: ingress, policy: notes?[annotation],
                    secret: secrets[identity(entry["secretName"], in: ingress)])
                lineage.names = entry["hosts"]?.list?.compactMap(\.text) ?? []
                lineage.fix = annotate(ingress["metadata"]?["name"]?.text ?? "", like: ingress)
                lineages.append(lineage)
            }
        }
        return lineages
    }

    private static func identity(_ name: Node?, in object: Node) -> [String?] {
        [object["metadata"]?["namespace"]?.text, name?.text]
    }
    private static func namespace(of object: Node) -> String {
        object["metadata"]?["namespace"]?.text.map { " -n " + $0.shellWord } ?? ""
    }

    private static func annotate(_ ingress: String, like object: Node) -> String {
        "Run `kubectl annotate ingress \(ingress.shellWord)\(namespace(of: object)) \(annotation)=Never --overwrite`."
    }

    private static func lineage(ofCertificate object: Node, secret: Node?) throws -> Lineage {
        guard let spec = object["spec"], let name = object["metadata"]?["name"]?.text else {
            throw object.error("a Certificate needs metadata.name and spec")
        }
        var lineage = try lineage(name, of: object, policy: spec["privateKey"]?["rotationPolicy"], secret: secret)
        lineage.names =
            ((spec["dnsNames"]?.list ?? []) + [spec["commonName"]].compactMap(\.self)).compactMap(\.text).distinct
        lineage.statedDue = object["status"]?["renewalTime"]?.text.flatMap(Date.init(iso:))
        if let percent = spec["renewBeforePercentage"]?.text.flatMap(UInt8.init) {
            lineage.schedule = .partLeft(Double(percent) / 100)
        }
        if let parts = spec["renewBefore"]?.text?.matches(of: /[\d.]+[hms]/) {
            lineage.schedule = .timeLeft(parts.compactMap { Double(span: String($0.0)) }.reduce(0, +))
        }
        let patch = #"'{"spec":{"privateKey":{"rotationPolicy":"Never"}}}'"#
        let owner = object["metadata"]?["ownerReferences"]?.list?.first { $0["kind"]?.text == "Ingress" }?["name"]?.text
        lineage.fix =
            owner.map { annotate($0, like: object) }
            ?? "Run `kubectl patch certificate \(name.shellWord)\(namespace(of: object)) --type merge -p \(patch)`."
        if case .kept(let key?) = lineage.nextKey, let settings = spec["privateKey"], !fits(key.kind, settings) {
            lineage.fail(
                at: settings.place,
                "its key is \(key.kind), which rotationPolicy Never keeps and spec.privateKey does not allow",
                fix: "Set the algorithm and size to those of the key.")
        }
        return lineage
    }

    /// An algorithm that is not stated means RSA.
    private static func fits(_ kind: PublicKey.Kind, _ settings: Node) -> Bool {
        let algorithm = settings["algorithm"]?.text?.lowercased() ?? "rsa"
        let size = settings["size"]?.text
        return switch kind {
        case .rsa(let bits): algorithm == "rsa" && size ?? "2048" == String(bits)
        case .ec(let curve): algorithm == "ecdsa" && "P-\(size ?? "256")" == curve
        case .other(let name): algorithm == name.lowercased()
        }
    }

    private static func lineage(_ name: String, of object: Node, policy: Node?, secret: Node?) throws -> Lineage {
        var lineage = Lineage(client: CertManager.name, name: name, place: policy?.place ?? object.place)
        if let secret, let chain = try Kubernetes.member("tls.crt", of: secret) {
            lineage.certificates = try KeyMaterial(chain).leafFirst
        }
        if let secret, let key = try Kubernetes.member("tls.key", of: secret) { lineage.readKey(embeddedIn: key) }
        switch policy?.text {
        case "Never":
            lineage.keepKey("rotationPolicy is Never, so the key in the Secret is kept while the Secret lasts.")
        case "Always": lineage.makeNewKey("rotationPolicy is Always.")
        case let other?: throw InputError(lineage.place, "rotationPolicy must be Never or Always, not \(other.quoted)")
        case nil:
            lineage.leaveOpen(
                "rotationPolicy is not set, which means Never up to cert-manager 1.17 and Always from 1.18.")
        }
        return lineage
    }
}
