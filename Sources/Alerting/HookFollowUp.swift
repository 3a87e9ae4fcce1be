import Checks
import FoundationEssentials
import Model
import Support
import Verdicts

/// What must be kept of a renewal, so that a later probe can tell whether its problems are mended.
struct RenewedCertificate: Codable, Equatable, Sendable {
    /// Its fingerprint, and that of the certificate that was in use.
    var issued: String?
    var replaced: String?
    /// The end of the one in use, where its fingerprint is not known.
    var replacedEnd: Date?
    var notBefore: Date
    var family: String
    var wasInClientFiles: Bool = false
    var wasInstalled: Bool = false

    /// Whether `leaf` is this certificate or a later one.
    func isReached(by leaf: Certificate) -> Bool {
        let name = leaf.fingerprint.base64
        guard name == issued || leaf.notAfter != replacedEnd else { return false }
        return name == issued
            || (name != replaced && (replaced == nil ? leaf.notBefore > notBefore : leaf.notBefore >= notBefore))
    }
}

extension RenewedCertificate {
    /// For a write that was denied. Any certificate that follows the one in use is its successor.
    init(after replaced: Certificate) {
        self.init(
            replaced: replaced.fingerprint.base64, notBefore: replaced.notBefore, family: replaced.key.kind.family)
    }

    init(admitted leaf: Certificate) {
        self.init(issued: leaf.fingerprint.base64, notBefore: leaf.notBefore, family: leaf.key.kind.family)
    }

    init(_ candidate: Candidate) {
        let leaf = candidate.chain.leaf
        self.init(
            issued: leaf.fingerprint.base64, replaced: candidate.replaced?.leaf.fingerprint.base64,
            notBefore: leaf.notBefore,
            family: leaf.key.kind.family, wasInClientFiles: !candidate.files.lineages.isEmpty,
            wasInstalled: candidate.outcome?.decision.action == .installed)
    }
}

extension Problem {
    /// The scope of the endpoint whose probes bear on a problem of the hook.
    var endpointScope: Scope? {
        guard case .hook(let name) = scope, renewal != nil else { return nil }
        return .endpoint(finding.endpoint?.description ?? String(name.prefix { $0 != " " }))
    }
}

/// What a later look at an endpoint says of a problem that the hook found.
struct HookFollowUp {
    enum Outcome {
        case stands
        case fixed
        /// The probes see it for themselves now.
        case becomes(Problem)
    }

    private let problem: Problem
    private let result: EndpointResult
    /// The endpoint's own problems.
    private let open: [Problem]

    init(_ problem: Problem, result: EndpointResult, open: [Problem]) {
        self.problem = problem
        self.result = result
        self.open = open
    }

    var outcome: Outcome {
        let finding = problem.finding
        let seen = result.judged.evidence
        guard let renewal = problem.renewal, !seen.endpoint.isRedirected,
            seen.observations.allSatisfy({ $0.chain != nil }),
            !result.gaps.contains(where: { $0.kind == .unknownVerdict }), seen.files.gaps.isEmpty
        else { return .stands }
        let alike = seen.chains.filter { $0.leaf.key.kind.family == renewal.family }
        let served = (alike.isEmpty ? seen.chains : alike).map(\.leaf)
        let isIssuedServed = served.contains { $0.fingerprint.base64 == renewal.issued }
        // An outage mends no hold: once it is rolled back, the old certificate is running out again.
        if problem.state == .held, open.contains(where: \.isOutage) { return .stands }
        if isIssuedServed, problem.state != .held, let next = successor { return .becomes(next) }
        let isReported = result.findings.contains {
            $0.code == finding.code || (problem.state == .held && $0.code == .renewalBlocked)
        }
        guard !isReported || finding.isRefusal && problem.state != .held else { return .stands }
        // A way round the hook shows only in the client's files.
        if finding.code == .hookIneffective, finding.place != nil {
            return seen.files.lineages.isEmpty ? .stands : .fixed
        }
        if let change = finding.change, problem.state != .held,
            result.judged.chains.flatMap(\.path).contains(where: { $0.pin.base64 == change.new })
        {
            return .stands
        }
        return served.allSatisfy(renewal.isReached) || (!isIssuedServed && isWithdrawn(renewal)) ? .fixed : .stands
    }

    private var successor: Problem? {
        let finding = problem.finding
        let same = open.first {
            $0.finding.refusesSameUsers(as: finding) || $0.finding.placeAndCause == finding.placeAndCause
        }
        return same ?? open.first(where: \.isOutage)
    }

    /// Somebody has taken the certificate out of the folder that it was put in, or out of the client's files.
    private func isWithdrawn(_ renewal: RenewedCertificate) -> Bool {
        let files = result.judged.files
        let onDisk =
            renewal.wasInstalled
            ? files.installed.map(\.chain.leaf) : renewal.wasInClientFiles ? files.lineages.map(\.leaf) : []
        let leaves = onDisk.compactMap(\.self).filter { $0.key.kind.family == renewal.family }
        return !leaves.isEmpty && !leaves.contains(where: renewal.isReached)
    }
}
