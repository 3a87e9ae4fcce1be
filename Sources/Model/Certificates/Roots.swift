import Support

/// The certificates that a client trusts.
package struct Roots: Sendable {
    package let includesSystem: Bool
    package let certificates: Set<Certificate>
    /// Whose roots these are, for output. Different roots have different labels.
    package let label: String

    /// Why the files that hold them could not be read. What is not among `certificates` is then not known.
    package private(set) var error: InputError?

    package static let system: Roots = Roots(includesSystem: true, certificates: [], label: "this machine's store")

    package init(includesSystem: Bool = false, certificates: Set<Certificate>, label: String) {
        self.includesSystem = includesSystem
        self.certificates = certificates
        self.label = label
    }

    package init(unreadable error: InputError, label: String) {
        self.init(certificates: [], label: label)
        self.error = error
    }

    package func adding(_ more: [Certificate], label newLabel: String? = nil) -> Roots {
        guard !more.isEmpty else { return self }
        var wider = Roots(
            includesSystem: includesSystem, certificates: certificates.union(more), label: newLabel ?? label)
        wider.error = error
        return wider
    }

    package func trusts(_ certificate: Certificate, in chain: Chain) -> Bool {
        certificates.contains(certificate) || includesSystem && chain.systemRoots.contains(certificate)
    }
}
