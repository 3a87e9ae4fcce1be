import FoundationEssentials
import Support

/// One chain that a public CA serves: any of some intermediates, and the keys above them.
package struct IssuingRoute: Sendable {
    package let authorityID: String
    package let authorityName: String
    /// The start of the description of the leaf keys that take it, such as `EC`.
    private let keyType: String
    /// Nil if it is in use already.
    package let firstDay: Day?
    package let issuers: [Pin]
    /// From the intermediates' signer up. Each but the last is served.
    package private(set) var above: [KnownAuthority]

    package static let all: [IssuingRoute] = routeTable.map(\.tableFields).map { fields in
        let pins = fields[4...].map { $0.split(separator: " ").map { Pin(canonical: String($0)) } }
        return IssuingRoute(
            authorityID: fields[0], authorityName: fields[1], keyType: fields[2], firstDay: Day(fields[3]),
            issuers: pins[0], above: pins[1].compactMap(KnownAuthority.of))
    }

    private static let phoneRoots: [Pin: [DeviceRoot]] = Dictionary(
        uniqueKeysWithValues: all.flatMap(\.above).map(\.pin).distinct.map { ($0, DeviceRoot.all(pin: $0)) })

    package func takes(_ kind: PublicKey.Kind) -> Bool { kind.description.hasPrefix(keyType) }

    /// The lowest root. Every device's path has its key, whichever root that device trusts.
    package var root: KnownAuthority { above.first(where: \.isRoot) ?? above[above.count - 1] }

    /// Without the cross-certificates from the first whose signer `isDropped`.
    package func cut(where isDropped: (_ root: KnownAuthority, _ signer: KnownAuthority) -> Bool) -> IssuingRoute {
        var shorter = self
        if let last = above.indices.dropLast().first(where: { above[$0].isRoot && isDropped(above[$0], above[$0 + 1]) })
        {
            shorter.above = Array(above[...last])
        }
        return shorter
    }

    /// The chain for `leaf` under `issuer`, with signatures taken to hold. `trusted` are the certificates that clients
    /// have beside the phones' and Mozilla's roots.
    package func chain(for leaf: Certificate, issuer: Pin, trusted: Set<Certificate>) -> Chain {
        let keys = [issuer] + above.map(\.pin)
        let names = [KnownAuthority.of(issuer)?.name ?? authorityName] + above.map(\.name)
        func made(_ level: Int, asRoot fingerprint: Pin? = nil) -> Certificate {
            var own = Certificate.Names()
            own.commonName = names[level]
            own.subject = "CN=" + names[level]
            own.issuer = "CN=" + names[fingerprint == nil ? level + 1 : level]
            return Certificate(
                der: [], fingerprint: fingerprint ?? Pin(madeUpFrom: keys[level]), names: own,
                key: PublicKey(
                    kind: leaf.key.kind.family == "RSA" ? .rsa(bits: 2048) : .ec(curve: "P-384"), pin: keys[level],
                    sha1Pin: keys[level]),
                notBefore: .distantPast, notAfter: .distantFuture,
                traits: fingerprint == nil ? .authority : [.authority, .selfSigned])
        }
        let served = [leaf] + keys.indices.dropLast().map { made($0) }
        var signers: [Certificate: [Certificate]] = [:]
        var paths: [Path] = []
        var deviceRoots: [Certificate: DeviceRoot] = [:]
        var systemRoots: Set<Certificate> = []
        for level in keys.indices {
            let entries = IssuingRoute.phoneRoots[keys[level]] ?? []
            var anchors =
                (trusted.filter { $0.pin == keys[level] }.sorted { $0.fingerprint.base64 < $1.fingerprint.base64 }
                + entries.map { made(level, asRoot: $0.fingerprint) }).distinct
            for entry in entries { deviceRoots[anchors.first { $0.fingerprint == entry.fingerprint } ?? leaf] = entry }
            if level > 0, above[level - 1].isRoot, above[level - 1].status == .active {
                if anchors.isEmpty { anchors = [made(level, asRoot: keys[level])] }
                systemRoots.insert(anchors[0])
            }
            signers[served[level]] = served.dropFirst(level + 1).prefix(1) + anchors
            for anchor in anchors { signers[anchor] = [] }
            paths += anchors.map { Path(served[...level] + [$0]) }
        }
        return Chain(
            served: served, signers: signers, systemRoots: systemRoots, paths: paths, isExhaustive: true,
            hasMozillaRoot: true, deviceRoots: deviceRoots)
    }
}
