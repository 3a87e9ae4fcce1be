import Support

/// The certificates that a client trusts.
package struct Roots: Sendable {
    package let includesSystem: Bool
    package let certificates: Set<Certificate>
    /// Whose roots these are, for output. Different roots have different labels.
    package let label: String

    /// The phones' stores whose roots are among them.
    package var stores: DeviceStore.Selection = []
    /// A release has them in place of those of its devices.
    package var isReleasesOwn: Bool = false

    /// Why the files that hold them could not be read. What is not among `certificates` is then not known.
    package private(set) var error: InputError?

    /// The certificates less the public roots. A file that holds one says nothing of which phones have it.
    private var addedToDevices: Set<Certificate>?

    package static let system: Roots = Roots(includesSystem: true, certificates: [], label: "this machine's store")

    package init(includesSystem: Bool = false, certificates: Set<Certificate>, label: String) {
        self.includesSystem = includesSystem
        self.certificates = certificates
        self.label = label
    }

    /// Those that the config's files hold.
    package init(fromFiles certificates: Set<Certificate>, label: String) {
        self.init(certificates: certificates, label: label)
        addedToDevices = certificates.filter { DeviceRoot.all(pin: $0.pin).isEmpty && KnownAuthority.of($0.pin) == nil }
    }

    /// They are a release's own few, which stay as they are for as long as it lives.
    package var areChosen: Bool { isReleasesOwn && certificates.count < Limits.fewestInBundle }

    package init(unreadable error: InputError, label: String) {
        self.init(certificates: [], label: label)
        self.error = error
    }

    package func adding(_ more: [Certificate], label newLabel: String? = nil) -> Roots {
        guard !more.isEmpty else { return self }
        var wider = Roots(
            includesSystem: includesSystem, certificates: certificates.union(more), label: newLabel ?? label)
        wider.error = error
        wider.stores = stores
        wider.addedToDevices = addedToDevices?.union(more)
        wider.isReleasesOwn = isReleasesOwn
        return wider
    }

    /// The roots of a device that has `store`. Those from files are added to it, unless they are the release's own.
    package func onDevice(with store: DeviceStore) -> Roots {
        guard !isReleasesOwn else { return self }
        var roots = Roots(certificates: addedToDevices ?? certificates, label: "the device's store")
        roots.error = error
        roots.stores = store.bit
        return roots
    }

    package func trusts(_ certificate: Certificate, in chain: Chain) -> Bool {
        certificates.contains(certificate) || includesSystem && chain.systemRoots.contains(certificate)
            || publicRoot(certificate, in: chain) != nil
    }

    /// Nil unless a phone's own store has `certificate`.
    package func publicRoot(_ certificate: Certificate, in chain: Chain) -> DeviceRoot? {
        stores.isEmpty ? nil : chain.deviceRoots[certificate].flatMap { $0.stores.isDisjoint(with: stores) ? nil : $0 }
    }
}
