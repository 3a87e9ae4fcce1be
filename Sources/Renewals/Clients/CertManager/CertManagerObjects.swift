import Documents
import FoundationEssentials
import Model
import PKI
import Support

/// The lineages among some Kubernetes objects. The next key follows `pkg/controller/certificates/keymanager` in
/// cert-manager 1.21.
package struct CertManagerObjects {
    private static let mostAuthorities: Int = 8

    private let byName: [ObjectName: Node]
    /// Namespaces whose Secrets were listed from a cluster, so that one which is not among them may not exist.
    private let listedNamespaces: Set<String?>
    private var specs: [CertificateSpec] = []
    private var errors: [InputError] = []
    /// Secrets that a cluster was asked for, and that it has not or would not give.
    package var missingSecrets: Set<ObjectName> = []

    package init(_ objects: [Node]) {
        byName = Dictionary(objects.map { ($0.objectName, $0) }) { $1 }
        let live = objects.filter { $0.objectName.kind == "Secret" && $0["metadata"]?["uid"] != nil }
        listedNamespaces = Set(live.map(\.objectName.namespace))
        var written: [CertificateSpec] = []
        for object in objects {
            do { written += [try CertificateSpec(certificate: object)].compactMap(\.self) } catch {
                errors.append(error)
            }
        }
        let asked = objects.flatMap(CertificateSpec.all(askedForBy:))
        let bySecret = Dictionary(grouping: asked, by: \.secret)
        // cert-manager writes the spec of a Certificate that it made over again from its owner.
        let lasting = written.map { spec in
            guard var owners = bySecret[spec.secret]?.first(where: { $0.source.objectName == spec.source.owner }) else {
                return spec
            }
            owners.certificate = spec.certificate
            return owners
        }
        let filled = Set(written.map(\.secret))
        specs = lasting + asked.filter { !filled.contains($0.secret) }
    }

    /// The Secrets that bear on the certificates whose names are wanted.
    package func secrets(forNames isWanted: ([String]) -> Bool) -> [ObjectName] {
        let wanted = specs.filter { isWanted($0.names) }
        return (wanted + wanted.flatMap { authorities(of: $0) { _ in nil } }).flatMap { [$0.secret, $0.nextKeySecret] }
            .compactMap(\.self).distinct
    }

    /// One object that cannot be read does not hide the others.
    package func lineages(forNames isWanted: ([String]) -> Bool = { _ in true }) -> LineageFinder.Found {
        var errors = errors
        var read: [ObjectName: Lineage?] = [:]
        func lineage(_ spec: CertificateSpec) -> Lineage? {
            if let known = read[spec.name] { return known }
            var made: Lineage?
            do { made = try self.lineage(of: spec) } catch { errors.append(error) }
            read[spec.name] = made
            return made
        }
        let lineages = specs.filter { isWanted($0.names) }.compactMap { spec in
            // Two manifests may have one name, as the overlays of two sites do.
            read[spec.name] = nil
            var built = lineage(spec)
            built?.authorities = authorities(of: spec) { lineage($0)?.leaf }.compactMap(lineage)
            let change = built.flatMap { issuerChange(of: $0, spec) }
            built?.issuerChange = change
            return built
        }
        return LineageFinder.Found(lineages: lineages, errors: errors.distinct, skipped: [])
    }

    /// The Certificates of the CAs above `spec`: by its Issuer, or if that is not given, by the name in its certificate.
    private func authorities(of spec: CertificateSpec, leaf: (CertificateSpec) -> Certificate?) -> [CertificateSpec] {
        let all = specs.filter(\.isAuthority)
        var chain = [spec]
        while let child = chain.last, !all.isEmpty, chain.count <= CertManagerObjects.mostAuthorities {
            let issuer = child.issuer.flatMap { byName[$0] }
            let parents = all.filter { parent in
                guard !chain.contains(where: { $0.name == parent.name }) else { return false }
                guard let issuer else {
                    return leaf(child).map { $0.names.issuer == leaf(parent)?.names.subject } ?? false
                }
                return issuer["spec"]?["ca"]?["secretName"]?.text == parent.secret.name
                    && [nil, parent.secret.namespace].contains(child.issuer?.namespace)
            }
            // A ClusterIssuer's Secret is in cert-manager's own namespace, which is usually this.
            guard let parent = parents.first(where: { $0.name.namespace == "cert-manager" }) ?? parents.first else {
                break
            }
            chain.append(parent)
        }
        return Array(chain.dropFirst())
    }

    private func lineage(of spec: CertificateSpec) throws(InputError) -> Lineage {
        var lineage = Lineage(
            client: CertManager.name, name: spec.name.name, place: (spec.rotationPolicy ?? spec.source).place)
        lineage.object = spec.name
        lineage.secret = spec.secret
        lineage.names = spec.names
        lineage.schedule = try spec.schedule()
        lineage.statedDue = spec.certificate?["status"]?["renewalTime"]?.text.flatMap(Date.init(iso:))
        lineage.fix = spec.reuseAdvice
        lineage.reuseAdvice = spec.reuseAdvice
        lineage.freshKind = spec.keyKind
        if let secret = byName[spec.secret] {
            lineage.certificates =
                try Manifests.member("tls.crt", of: secret).map { file throws(InputError) in
                    try KeyMaterial(file).leafFirst
                } ?? []
            if let key = try Manifests.member("tls.key", of: secret) { lineage.readKey(embeddedIn: key) }
        }
        lineage.droppedNames = (lineage.leaf?.hostNames ?? []).filter { !spec.names.contains($0) }
        switch spec.rotationPolicy?.text {
        case "Never": try keepKey(of: &lineage, spec)
        case "Always": lineage.makeNewKey("rotationPolicy is Always.")
        case let other?: throw InputError(lineage.place, "rotationPolicy must be Never or Always, not \(other.quoted)")
        case nil:
            lineage.leaveOpen(
                "rotationPolicy is not set, which means Never up to cert-manager 1.17 and Always from 1.18.")
        }
        try readWaitingKey(into: &lineage, spec)
        return lineage
    }

    private func issuerChange(of lineage: Lineage, _ spec: CertificateSpec) -> String? {
        guard let leaf = lineage.leaf, let issuer = spec.issuer else { return nil }
        if let earlier = byName[spec.secret]?.annotation("cert-manager.io/issuer-name")?.text, earlier != issuer.name {
            return "It was issued by \(earlier), and its issuer is now \(issuer.name)."
        }
        if byName[issuer]?["spec"]?["selfSigned"] != nil, !leaf.isSelfIssued {
            return "\(issuer) makes self-signed certificates."
        }
        guard let authority = lineage.authorities.first, let signer = authority.leaf,
            !KeyMaterial.isSigned(leaf, by: signer)
        else { return nil }
        return "The CA \(authority.name) no longer has the key that signed it."
    }

    private func keepKey(of lineage: inout Lineage, _ spec: CertificateSpec) throws(InputError) {
        let restore = "Put a key that the releases pin in tls.key of \(spec.secret)."
        guard let secret = byName[spec.secret] else {
            guard missingSecrets.contains(spec.secret) || listedNamespaces.contains(spec.secret.namespace) else {
                return lineage.keepKey(
                    "rotationPolicy is Never, so the key in its Secret is kept. That Secret was not given.")
            }
            lineage.fix = restore + " If it is there, let pinwatch read it."
            return lineage.leaveOpen(
                "rotationPolicy is Never, but \(spec.secret) was not seen, and without it a new key is made.")
        }
        guard let key = lineage.key?.key else {
            lineage.fix = restore
            let isEmpty = try Manifests.member("tls.key", of: secret) == nil && Manifests.has("tls.key", in: secret)
            return isEmpty
                ? lineage.makeNewKey(
                    "tls.key of \(spec.secret) is empty, so a key is made whatever rotationPolicy says.")
                : lineage.leaveOpen(
                    "rotationPolicy is Never, but \(spec.secret) shows no key, and without one a new key is made.")
        }
        lineage.nextKey = .kept(key)
        lineage.reason = "rotationPolicy is Never, so the key in the Secret is kept while the Secret lasts."
        lineage.fix = restore
        guard key.kind.description.lowercased() != spec.keyKind.description.lowercased() else { return }
        lineage.fail(
            at: (spec.algorithm ?? spec.rotationPolicy ?? spec.source).place,
            "its key is \(key.kind), which rotationPolicy Never keeps and its private key's settings do not allow",
            fix: "Set the algorithm and size in \(spec.source.objectName) to those of the key.")
    }

    /// A renewal that has begun has its key already, whatever the policy is changed to.
    private func readWaitingKey(into lineage: inout Lineage, _ spec: CertificateSpec) throws(InputError) {
        guard let name = spec.nextKeySecret else { return }
        let waiting = try byName[name].flatMap { secret throws(InputError) in
            try Manifests.member("tls.key", of: secret)
        }
        .flatMap { try? KeyMaterial($0).privateKey }
        guard waiting == nil || waiting != lineage.key?.key else { return }
        let isSetToKeep = spec.rotationPolicy?.text == "Never"
        lineage.fix =
            (isSetToKeep ? "Run" : lineage.fix + " Then run")
            + " \(name.command("delete")), which holds the coming key."
        if let waiting {
            lineage.nextKey = .staged(waiting)
            lineage.reason = "A renewal has begun, with the key in \(name)."
        } else if isSetToKeep {
            lineage.leaveOpen("A renewal has begun with the key in \(name), which was not seen.")
        }
    }
}
