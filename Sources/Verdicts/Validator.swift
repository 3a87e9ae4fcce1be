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
    /// It takes Android's paths, and knows an anchor by its name and key alone.
    var followsAndroid: Bool = false
    var takesSHA1: Bool = false
    var publicRootPolicy: PublicRootPolicy?

    /// `host` is nil to judge the chain whatever its names.
    func validate(_ chain: Chain, host: Host?, roots: Roots, at time: Date) -> Result {
        func trusts(_ certificate: Certificate) -> Bool { roots.trusts(certificate, in: chain) }
        if followsAndroid, let path = pathOfAnchoredLeaf(chain, roots: roots) {
            return host.flatMap { nameFault(chain.leaf, host: $0) }.map(Result.invalid) ?? .valid([path])
        }
        if let fault = dateFault(chain.leaf, at: time) ?? host.flatMap({ nameFault(chain.leaf, host: $0) }) {
            return .invalid(fault)
        }
        guard chain.isExhaustive else {
            return .invalid(.unknown(.pathDependent, stage: .chain, "The chain has too many paths to search."))
        }
        let paths = followsAndroid ? chain.androidPaths ?? chain.paths : chain.paths
        let trusted = paths.filter { path in
            trusts(path.anchor) && path.certificates.allSatisfy { chain.served.contains($0) || trusts($0) }
        }
        func policyFault(_ path: Path) -> ClientResult? {
            guard !roots.certificates.contains(path.anchor), let root = roots.publicRoot(path.anchor, in: chain) else {
                return nil
            }
            return publicRootPolicy?.fault(of: path.leaf, under: root)
        }
        let faults = trusted.map { path in
            guard followsAndroid else { return fault(of: path, trusts: trusts, at: time) ?? policyFault(path) }
            // It validates up to the first anchor, and only lists those above it.
            let checked = trusted.first { path.certificates.starts(with: $0.certificates) } ?? path
            return fault(of: checked, trusts: trusts, at: time) ?? weakAnchorFault(checked.anchor)
                ?? policyFault(checked)
        }
        let valid = zip(trusted, faults).filter { $1 == nil }.map(\.0)
        if !valid.isEmpty { return .valid(valid) }
        return .invalid(faults.lazy.compactMap(\.self).first ?? noPath(chain, roots: roots))
    }

    /// A leaf with an anchor's name and key stands for that anchor, and is not checked.
    private func pathOfAnchoredLeaf(_ chain: Chain, roots: Roots) -> Path? {
        guard
            let anchor = roots.certificates.contains(chain.leaf)
                ? chain.leaf : roots.certificates.first(where: chain.leaf.hasNameAndKey)
        else { return nil }
        let above = (chain.androidPaths ?? chain.paths).map { $0.certificates.dropFirst() }.filter { path in
            anchor.names.issuer == chain.leaf.names.issuer && !anchor.isSelfIssued
                && path.allSatisfy { roots.trusts($0, in: chain) }
        }
        return Path([anchor] + (above.max { $0.count < $1.count } ?? []))
    }

    private func weakAnchorFault(_ anchor: Certificate) -> ClientResult? {
        guard case .rsa(let bits) = anchor.key.kind, bits < smallestRSA else { return nil }
        return keyRefusal(anchor)
    }

    private func noPath(_ chain: Chain, roots: Roots) -> ClientResult {
        if let error = roots.error {
            return .unknown(.pinsUnreadable, stage: .chain, "The roots could not be read: \(error).")
        }
        if let result = missingRoot(of: chain, roots: roots) { return result }
        guard let end = chain.looseEnds.first else {
            return refusal(.untrusted, "The chain ends at a self-signed certificate that is not in \(roots.label).")
        }
        let missing = "The issuer \(end.names.issuer.quoted) is neither served nor in \(roots.label)"
        guard fetchesIssuers, chain.looseEnds.contains(where: { $0.traits.contains(.issuerURL) }) else {
            return refusal(.untrusted, missing + ".")
        }
        return leafUsageFault(chain.leaf) ?? .unknown(.untrusted, stage: .chain, missing + "; the device may fetch it.")
    }

    /// Set if the roots are a device's, and the chain leads to a root that somebody trusts.
    private func missingRoot(of chain: Chain, roots: Roots) -> ClientResult? {
        guard !roots.stores.isEmpty else { return nil }
        if let root = chain.uncheckedRoots.first(where: { !$0.stores.isDisjoint(with: roots.stores) }) {
            return .unknown(
                .rootUnknown, stage: .device,
                "The chain names the root \(root.name.quoted), which the device trusts, and whose key is not at hand.")
        }
        let names = chain.reachedRoots.map(\.label.quoted).distinct
        guard !names.isEmpty else { return nil }
        var result = ClientResult.refused(
            .untrusted, stage: .device,
            "The chain leads only to \(listed(names, joiner: "or")), which these devices do not trust.")
        result.lacksRoot = true
        if fetchesIssuers, chain.looseEnds.contains(where: { $0.traits.contains(.issuerURL) }) {
            result.assumption = "iOS is taken not to fetch a cross-certificate for a root that it lacks."
        }
        return result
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
        if certificate.traits.contains(.weakSignature), !(takesSHA1 && certificate.traits.contains(.sha1Signature)) {
            return refusal(.untrusted, "The certificate \(certificate.label.quoted) is signed with SHA-1 or MD5.")
        }
        let isUsable =
            switch certificate.key.kind {
            case .rsa(let bits): bits >= smallestRSA
            case .ec(let curve): ["P-256", "P-384", "P-521"].contains(curve)
            case .other: takesEdwardsKeys || !certificate.key.kind.isEdwards
            }
        return isUsable ? nil : keyRefusal(certificate)
    }

    private func keyRefusal(_ certificate: Certificate) -> ClientResult {
        refusal(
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
