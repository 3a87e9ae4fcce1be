import FoundationEssentials
import Model
import Support

/// The time of every in-process test.
package let now = Date(iso: "2027-01-15T12:00:00Z")!
package let api = Host(canonical: "api.test")!

/// A pin that looks like a hash, and is the same for the same name.
package func pin(_ name: String) -> Pin {
    Pin(digest: (0..<6).flatMap { [UInt8](hex: fingerprint(of: [String($0), name, String($0)]))! }.prefix(32))
}

package func key(_ name: String, _ kind: PublicKey.Kind = .ec(curve: "P-256")) -> PublicKey {
    PublicKey(kind: kind, pin: pin(name), sha1Pin: pin("sha1 " + name))
}

/// Self-signed if it has no issuer.
package func authority(_ name: String, issuer: Certificate? = nil, traits: Certificate.Traits = []) -> Certificate {
    certificate(
        name, key: key(name), issuer: issuer?.label ?? name, hosts: [], days: -900...3000,
        traits: traits.union(issuer == nil ? [.authority, .selfSigned] : [.authority, .constrained]))
}

package let root = authority("Root")
package let issuer = authority("Issuer", issuer: root)
package let otherRoot = authority("Other Root")
package let otherIssuer = authority("Other Issuer", issuer: otherRoot)

/// `days` are counted from `now`.
package func leaf(
    _ key: PublicKey, by signer: Certificate = issuer, hosts: [String] = ["api.test"],
    days: ClosedRange<Double> = -1...89, timestamps: Int = 3, traits: Certificate.Traits = []
) -> Certificate {
    certificate(
        hosts[0], key: key, issuer: signer.label, hosts: hosts, days: days,
        traits: traits.union([.serverAuth, .constrained]), timestamps: timestamps)
}

/// The chain that these served certificates make under the two roots. Names stand in for signatures.
package func chain(_ served: Certificate...) -> Chain {
    var path = [served[0]]
    while let top = path.last, !top.isSelfSigned,
        let signer = (served + [root, otherRoot]).first(where: { $0.names.subject == top.names.issuer })
    {
        path.append(signer)
    }
    var signers = Dictionary(uniqueKeysWithValues: zip(path, path.dropFirst().map { [$0] }))
    signers[path.last!] = []
    return Chain(
        served: served, signers: signers, systemRoots: [],
        paths: [root, otherRoot].contains(path.last!) ? [Path(path)] : [], isExhaustive: true)
}

/// A whole chain for the key of this name.
package func chain(for name: String, days: ClosedRange<Double> = -1...89) -> Chain {
    chain(leaf(key(name), days: days), issuer)
}

private func certificate(
    _ name: String, key: PublicKey, issuer: String, hosts: [String], days: ClosedRange<Double>,
    traits: Certificate.Traits, timestamps: Int = 0
) -> Certificate {
    var names = Certificate.Names()
    names.subject = "CN=" + name
    names.issuer = "CN=" + issuer
    names.commonName = name
    names.dns = hosts
    return Certificate(
        der: [], fingerprint: pin("\(name) \(key.pin) \(issuer) \(hosts) \(days)"), names: names, key: key,
        notBefore: now + days.lowerBound * .day, notAfter: now + days.upperBound * .day - 1, traits: traits,
        timestampCount: timestamps)
}
