import FoundationEssentials
import Support

/// A certificate by which an older root vouches for a younger one, so that devices without the younger one connect.
package struct CrossCertificate: Sendable {
    package let root: KnownAuthority
    package let signer: KnownAuthority
    package let lastDay: Day

    /// From the certificates that the CAs publish.
    package static let all: [CrossCertificate] = crossTable.map(\.tableFields).compactMap { fields in
        guard let root = KnownAuthority.of(Pin(canonical: fields[0])),
            let signer = KnownAuthority.of(Pin(canonical: fields[1])), let day = Day(fields[2])
        else { return nil }
        // It ends at some hour of the table's day.
        return CrossCertificate(root: root, signer: signer, lastDay: (day.start - 1).day)
    }

    /// These CAs offer an ACME client chains with it and without.
    private var isOfferedByACME: Bool { [KnownAuthority.letsEncrypt, "Google Trust Services"].contains(root.owner) }

    /// How to serve it, for a chain that would then still fail on `others`.
    package func advice(stillFailing others: [Device]) -> String {
        let effect = others.isEmpty ? "lets them all in" : "lets in all but \(others.title)"
        let setting = " With an ACME client, set the preferred chain: --preferred-chain \(signer.name.quoted)."
        return "Add the cross-certificate of \(root.name) by \(signer.name) to the end of the chain, which \(effect)."
            + (isOfferedByACME ? setting : "")
    }

    /// `chain` with this certificate at its end. Nil if it does not lead to the root, or has such a certificate
    /// already.
    package func appended(to chain: Chain) -> Chain? {
        guard let young = chain.reachedRoots.first(where: { $0.pin == root.pin }),
            !chain.served.contains(where: { $0.pin == root.pin && !$0.isSelfSigned }),
            case let entries = DeviceRoot.all(pin: signer.pin), !entries.isEmpty
        else { return nil }
        var names = young.names
        names.issuer = "CN=" + signer.name
        let cross = Certificate(
            der: [], fingerprint: young.pin, names: names, key: young.key, notBefore: young.notBefore,
            notAfter: lastDay.end - 1, traits: .authority)
        names.subject = names.issuer
        names.commonName = signer.name
        let old = entries.map { entry in
            Certificate(
                der: [], fingerprint: entry.fingerprint, names: names,
                key: PublicKey(kind: young.key.kind, pin: entry.pin, sha1Pin: entry.pin),
                notBefore: entry.validity.lowerBound, notAfter: entry.validity.upperBound,
                traits: [.authority, .selfSigned])
        }
        let longer = chain.paths.filter { $0.anchor == young }.flatMap { path in
            old.map { Path(path.certificates.dropLast() + [cross, $0], defect: path.defect) }
        }
        var signers = chain.signers.mapValues { $0.contains(young) ? [cross] + $0 : $0 }
        signers[cross] = old
        for root in old { signers[root] = [] }
        return Chain(
            served: chain.served.filter { !$0.isSelfSigned } + [cross], signers: signers,
            systemRoots: chain.systemRoots, paths: chain.paths + longer,
            androidPaths: chain.androidPaths.map { $0 + longer }, isExhaustive: chain.isExhaustive,
            hasMozillaRoot: chain.hasMozillaRoot,
            deviceRoots: chain.deviceRoots.merging(zip(old, entries)) { first, _ in first },
            uncheckedRoots: chain.uncheckedRoots)
    }
}
