/// The certificates that a client trusts.
package struct Roots: Sendable {
    package let includesSystem: Bool
    package let certificates: Set<Certificate>
    /// Whose roots these are, for output. Different roots have different labels.
    package let label: String

    package static let system: Roots = Roots(includesSystem: true, certificates: [], label: "this machine's store")

    package init(includesSystem: Bool = false, certificates: Set<Certificate>, label: String) {
        self.includesSystem = includesSystem
        self.certificates = certificates
        self.label = label
    }

    package func trusts(_ certificate: Certificate, in chain: Chain) -> Bool {
        certificates.contains(certificate) || includesSystem && chain.systemRoots.contains(certificate)
    }
}
