import COpenSSL
import Model
import Support

/// Turns served certificates into every path that some client could take.
///
/// OpenSSL's verifier returns one path, and clients differ in which they take. So the paths are enumerated here,
/// and OpenSSL checks each. Issuers and their signatures are remembered, since many leaves share a few.
/// It is not thread-safe.
package final class ChainBuilder {
    private struct Link: Hashable {
        let child: Certificate
        let signer: Certificate
    }

    private static let mostSteps: Int = 512
    private static let longestPath: Int = 10
    private static let mostRemembered: Int = 4096

    private var system: SystemStore?
    private var devices: DeviceAnchors?
    private let anchors: Set<Certificate>
    private let anchorsByName: [UInt: [ParsedCertificate]]
    private var issuers: [Pin: ParsedCertificate] = [:]
    private var signatures: [Link: Bool] = [:]

    /// `anchors` are all certificates that any release trusts besides those of `system` and of phones.
    /// `deviceRoots` gives the phones' roots whose subject has a hash. It is nil if no phone is judged.
    package init(
        anchors: Set<Certificate>, system: SystemStore?, deviceRoots: (@Sendable (UInt) -> [DeviceRoot])? = nil
    ) {
        devices = deviceRoots.map(DeviceAnchors.init)
        self.system = system
        self.anchors = anchors
        let parsed = anchors.sorted { $0.fingerprint.base64 < $1.fingerprint.base64 }
            .compactMap { ParsedCertificate(der: $0.der[...]) }
        anchorsByName = Dictionary(grouping: parsed, by: \.subjectHash)
    }

    /// `encodings` are DER certificates, leaf first.
    package func chain(from encodings: [[UInt8]]) throws(Failure) -> Chain {
        try chain(of: encodings.map { RawCertificate(der: $0) })
    }

    package func chain(of certificates: [RawCertificate]) throws(Failure) -> Chain {
        guard certificates.count <= Limits.chainCertificates else {
            throw .system(
                "the chain has \(certificates.count) certificates, over the limit of \(Limits.chainCertificates)")
        }
        if issuers.count + signatures.count > ChainBuilder.mostRemembered {
            issuers = [:]
            signatures = [:]
        }
        var served: [ParsedCertificate] = []
        for raw in certificates where !served.contains(where: { $0.value.fingerprint == raw.fingerprint }) {
            guard let certificate = issuers[raw.fingerprint] ?? ParsedCertificate(raw) else {
                throw .system("certificate \(served.count + 1) of the chain is malformed")
            }
            if !served.isEmpty { issuers[raw.fingerprint] = certificate }
            served.append(certificate)
        }
        guard !served.isEmpty else { throw .system("no certificate was sent") }
        let chain = search(served)
        let isRooted = chain.paths.contains { anchors.contains($0.anchor) || chain.systemRoots.contains($0.anchor) }
        return !isRooted && system?.parseEverything() == true ? search(served) : chain
    }

    private func search(_ served: [ParsedCertificate]) -> Chain {
        var signers: [Certificate: [ParsedCertificate]] = [:]
        // With those whose key identifier or key usage does not fit.
        var looseSigners: [Certificate: [ParsedCertificate]] = [:]
        var systemRoots: Set<Certificate> = []
        var deviceRoots: [Certificate: DeviceRoot] = [:]
        var uncheckedRoots: [DeviceRoot] = []
        var waiting = [served[0]]
        while let child = waiting.popLast() {
            guard signers[child.value] == nil else { continue }
            let stored = system?.issuers(of: child) ?? []
            systemRoots.formUnion(stored.map(\.value))
            var candidates: [ParsedCertificate] = []
            if !child.value.isSelfSigned || served.contains(where: { $0.value == child.value }) {
                let atHand = served + anchorsByName[child.issuerHash, default: []] + stored
                let onDevices = devices?.issuers(of: child, atHand: atHand) ?? []
                for (root, certificate) in onDevices {
                    if let certificate { deviceRoots[certificate.value] = root } else { uncheckedRoots.append(root) }
                }
                candidates = (atHand + onDevices.compactMap(\.certificate)).distinct(by: \.value).filter {
                    $0.value != child.value
                }
            }
            let found = candidates.filter { isSigned(child, by: $0, remember: child.value != served[0].value) }
            let loose = candidates.filter { other in
                found.contains { $0.value == other.value }
                    || (other.value.names.subject == child.value.names.issuer && child.hasSignature(of: other))
            }
            signers[child.value] = found
            looseSigners[child.value] = loose
            waiting += loose
        }
        func isAnchor(_ certificate: Certificate) -> Bool {
            anchors.contains(certificate) || systemRoots.contains(certificate) || deviceRoots[certificate] != nil
        }
        let (found, isExhaustive) = ChainBuilder.paths(from: served[0], to: isAnchor) { signers[$0, default: []] }
        let paths = found.map { Path($0.map(\.value), defect: PathChecks.defect(of: $0)) }
        let isOrdinary =
            paths.allSatisfy { $0.defect == nil }
            && signers.allSatisfy { $0.value.count == looseSigners[$0.key]?.count }
            && !found.contains { $0.dropLast().contains { $0.value.isSelfIssued || $0.constrainsPolicies } }
        // Android climbs no further than a certificate whose issuer is its subject.
        let onAndroid =
            isOrdinary
            ? nil
            : ChainBuilder.paths(from: served[0], to: isAnchor) { $0.isSelfIssued ? [] : looseSigners[$0, default: []] }
        let reached = systemRoots.filter { signers[$0] != nil }
        return Chain(
            served: served.map(\.value), signers: signers.mapValues { $0.map(\.value) },
            systemRoots: reached, paths: paths,
            androidPaths: onAndroid?.paths.map { Path($0.map(\.value), defect: PathChecks.defectOnAndroid(of: $0)) },
            isExhaustive: isExhaustive && onAndroid?.isExhaustive != false,
            hasMozillaRoot: reached.contains { system?.isMozillas($0) == true },
            deviceRoots: deviceRoots.filter { signers[$0.key] != nil }, uncheckedRoots: uncheckedRoots)
    }

    private static func paths(
        from leaf: ParsedCertificate, to isAnchor: (Certificate) -> Bool, signers: (Certificate) -> [ParsedCertificate]
    ) -> (paths: [[ParsedCertificate]], isExhaustive: Bool) {
        var paths: [[ParsedCertificate]] = []
        var steps = 0
        func climb(_ path: [ParsedCertificate]) {
            let top = path[path.count - 1].value
            steps += 1
            guard steps <= mostSteps else { return }
            if isAnchor(top) { paths.append(path) }
            guard path.count < longestPath else { return }
            for signer in signers(top) where !path.contains(where: { $0.value == signer.value }) {
                climb(path + [signer])
            }
        }
        climb([leaf])
        return (paths, steps <= mostSteps)
    }

    private func isSigned(_ child: ParsedCertificate, by signer: ParsedCertificate, remember: Bool) -> Bool {
        let link = Link(child: child.value, signer: signer.value)
        let result = signatures[link] ?? child.isSigned(by: signer)
        if remember { signatures[link] = result }
        return result
    }
}
