import FoundationEssentials
import Model
import Support

/// Ordinary validation, which comes before any pin: trust, dates, host name and strength, as one client does it.
struct Validator {
    enum Result {
        case valid([Path])
        case invalid(ClientResult)
    }

    var fetchesIssuers: Bool = false
    var checksAnchorDates: Bool = true
    var smallestRSA: Int = 1024
    var takesEdwardsKeys: Bool = true
    var longestLeafDays: Int?
    var needsServerAuth: Bool = false
    var fallsBackToCommonName: Bool = false

    /// `host` is nil to judge the chain whatever its names.
    func validate(_ chain: Chain, host: Host?, roots: Roots, at time: Date) -> Result {
        func trusts(_ certificate: Certificate) -> Bool { roots.trusts(certificate, in: chain) }
        if let fault = dateFault(chain.leaf, at: time) ?? host.flatMap({ nameFault(chain.leaf, host: $0) }) {
            return .invalid(fault)
        }
        guard chain.isExhaustive else {
            return .invalid(.unknown(.pathDependent, stage: .chain, "The chain has too many paths to search."))
        }
        let trusted = chain.paths.filter { path in
            trusts(path.anchor) && path.certificates.allSatisfy { chain.served.contains($0) || trusts($0) }
        }
        let faults = trusted.map { fault(of: $0, trusts: trusts, at: time) }
        let valid = zip(trusted, faults).filter { $1 == nil }.map(\.0)
        if !valid.isEmpty { return .valid(valid) }
        return .invalid(faults.lazy.compactMap(\.self).first ?? noPath(chain, roots: roots))
    }

    private func noPath(_ chain: Chain, roots: Roots) -> ClientResult {
        if let error = roots.error {
            return .unknown(.pinsUnreadable, stage: .chain, "The roots could not be read: \(error).")
        }
        guard let end = chain.looseEnds.first else {
            return refusal(.untrusted, "The chain ends at a self-signed certificate that is not in \(roots.label).")
        }
        let missing = "The issuer \(end.names.issuer.quoted) is neither served nor in \(roots.label)"
        guard fetchesIssuers, chain.looseEnds.contains(where: { $0.traits.contains(.issuerURL) }) else {
            return refusal(.untrusted, missing + ".")
        }
        return leafUsageFault(chain.leaf) ?? .unknown(.untrusted, stage: .chain, missing + "; the device may fetch it.")
    }

    private func fault(of path: Path, trusts: (Certificate) -> Bool, at time: Date) -> ClientResult? {
        if let defect = path.defect { return refusal(.untrusted, "The path is not valid: \(defect).") }
        for certificate in path.certificates {
            let isAnchor = trusts(certificate)
            if checksAnchorDates || !isAnchor, let fault = dateFault(certificate, at: time) { return fault }
            if !isAnchor, let fault = strengthFault(certificate) { return fault }
        }
        return leafUsageFault(path.leaf)
    }

    private func dateFault(_ certificate: Certificate, at time: Date) -> ClientResult? {
        if certificate.hasExpired(at: time) {
            return refusal(
                .expired, "The certificate \(certificate.label.quoted) expired at \(certificate.notAfter.iso).")
        }
        guard time < certificate.notBefore else { return nil }
        return refusal(
            .notYetValid, "The certificate \(certificate.label.quoted) is not valid until \(certificate.notBefore.iso)."
        )
    }

    private func nameFault(_ leaf: Certificate, host: Host) -> ClientResult? {
        if leaf.covers(host) { return nil }
        guard leaf.hostNames.isEmpty else {
            return refusal(.wrongHost, "The certificate is for \(listed(leaf.hostNames)), not for \(host).")
        }
        if fallsBackToCommonName, host.matches(certificateName: leaf.names.commonName?.lowercased() ?? "") {
            return nil
        }
        return refusal(
            .wrongHost, "The certificate has no subject alternative name, and its common name does not count.")
    }

    private func strengthFault(_ certificate: Certificate) -> ClientResult? {
        if certificate.traits.contains(.weakSignature) {
            return refusal(.untrusted, "The certificate \(certificate.label.quoted) is signed with SHA-1 or MD5.")
        }
        let isUsable =
            switch certificate.key.kind {
            case .rsa(let bits): bits >= smallestRSA
            case .ec(let curve): ["P-256", "P-384", "P-521"].contains(curve)
            case .other(let name): takesEdwardsKeys || !name.hasPrefix("Ed")
            }
        if isUsable { return nil }
        return refusal(
            .unsupportedKey, "This client does not take the \(certificate.key.kind) key of \(certificate.label.quoted)."
        )
    }

    private func leafUsageFault(_ leaf: Certificate) -> ClientResult? {
        if let longestLeafDays, leaf.lifetimeDays > longestLeafDays {
            return refusal(
                .untrusted,
                "The certificate lasts \(leaf.lifetimeDays) days, and this client allows \(longestLeafDays).")
        }
        guard needsServerAuth, !leaf.traits.contains(.serverAuth) else { return nil }
        return refusal(.untrusted, "The certificate lacks the serverAuth extended key usage, which this client needs.")
    }

    private func refusal(_ reason: Reason, _ detail: String) -> ClientResult { .refused(reason, stage: .chain, detail) }
}
