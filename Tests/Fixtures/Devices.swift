import Model
import Support
import Verdicts

/// The devices of a name or a range.
package func devices(_ range: String) -> [Device] { Device.range(range)! }

/// The stores of the table that these ranges have.
package func stores(_ ranges: String...) -> DeviceStore.Selection {
    DeviceStore.Selection(ranges.flatMap(devices).flatMap(\.stores).map(\.bit))
}

package let everyStore = stores("android-7..", "ios-12..")

/// A chain whose root this machine trusts, and the phones that have one of `stores`.
package func publicChain(
    _ served: Certificate = leaf(key("current")), in stores: DeviceStore.Selection = everyStore,
    adjust: (inout DeviceRoot) -> Void = { _ in }
) -> Chain {
    let plain = chain(served, issuer)
    var entry = DeviceRoot(name: root.label, pin: root.pin, fingerprint: root.fingerprint, stores: stores)
    adjust(&entry)
    return Chain(
        served: plain.served, signers: plain.signers, systemRoots: [root], paths: plain.paths, isExhaustive: true,
        deviceRoots: [root: entry])
}

/// A chain whose issuer is signed by a root of the shipped table, with no cross-certificate.
package func chain(underShippedRoot name: String) -> Chain {
    let entry = DeviceRoot.all.first { $0.name == name }!
    let named = authority(name)
    let top = Certificate(
        der: [], fingerprint: entry.fingerprint, names: named.names,
        key: PublicKey(kind: .ec(curve: "P-384"), pin: entry.pin, sha1Pin: entry.pin), notBefore: named.notBefore,
        notAfter: named.notAfter, traits: named.traits)
    let middle = authority("Issuer", issuer: top)
    let server = leaf(key("current"), by: middle)
    return Chain(
        served: [server, middle], signers: [server: [middle], middle: [top], top: []], systemRoots: [top],
        paths: [Path([server, middle, top])], isExhaustive: true, deviceRoots: [top: entry])
}

/// The chain of `chain(underShippedRoot:)` with that root's cross-certificate.
package func crossSignedChain(underShippedRoot name: String) -> Chain {
    CrossCertificate.all.lazy.compactMap { $0.appended(to: chain(underShippedRoot: name)) }.first!
}

/// A release under this machine's roots that pins the key in use and a backup.
package func phoneApp(
    _ client: Client = .android, version: String = "1", share: Double? = 100, tolerate: Double = 0,
    on declared: [DeviceShare] = []
) -> Release {
    release(
        version, source(["current", "backup"], client: client, level: client == .apple ? .leaf : .any), share: share,
        tolerate: tolerate, roots: .system
    ).on(declared)
}

extension [DeviceShare] {
    package static func range(_ range: String) -> Self { devices(range).map { DeviceShare($0) } }

    package static func percent(_ shares: KeyValuePairs<String, Double>) -> Self {
        shares.map { DeviceShare(Device(name: $0.key)!, share: $0.value) }.withRemainder
    }
}
