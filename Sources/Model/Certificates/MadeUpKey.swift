extension Pin {
    /// A value of a length that no hash has, so that it equals no real pin.
    package init(madeUpFrom seed: Pin) { self.init(digest: seed.base64.utf8) }
}

extension PublicKey {
    package init(kind: Kind, madeUpFrom seed: Pin) {
        self.init(kind: kind, pin: Pin(madeUpFrom: seed), sha1Pin: Pin(madeUpFrom: seed))
    }
}
