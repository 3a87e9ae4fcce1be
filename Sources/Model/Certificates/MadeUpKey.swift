import FoundationEssentials
import Support

extension Pin {
    /// A value of a length that no hash has, so that it equals no real pin.
    package init(madeUpFrom seed: Pin) { self.init(digest: seed.base64.utf8) }
}

extension PublicKey {
    package init(kind: Kind, madeUpFrom seed: Pin) {
        self.init(kind: kind, pin: Pin(madeUpFrom: seed), sha1Pin: Pin(madeUpFrom: seed))
    }
}

extension Certificate {
    /// A leaf of 90 days, as a public CA would issue it at `time`.
    package convenience init(madeUpFor host: Host, key: PublicKey, at time: Date) {
        var names = Names()
        if host.isAddress { names.addresses = [host.name] } else { names.dns = [host.name] }
        self.init(
            der: [], fingerprint: Pin(madeUpFrom: Pin(madeUpFrom: key.pin)), names: names, key: key, notBefore: time,
            notAfter: time + 90 * .day - 1, traits: .serverAuth, timestampCount: 3)
    }
}
