import FoundationEssentials
import Model
import Support

/// What a check found of one subject, and who is hit.
package struct Finding: Sendable {
    /// The subject of a lockout by an endpoint's `next_key`.
    package static let plannedKeySubject: String = "planned"

    /// Why a chain is refused, where that changes what can be done about it.
    package enum Obstacle: String, Codable, Sendable {
        /// It has expired, or is not valid yet.
        case dates
        /// It lies in the devices, so that no pinned key would mend it.
        case devices
    }

    package let code: FindingCode
    package var severity: Severity
    package var host: String?
    package var port: Int?
    package var addresses: [String]
    /// For a refusal: how many addresses the endpoint has.
    package var addressCount: Int?
    package var release: ReleaseInfo?
    /// Set if it stands for several releases, of which `release` is the first.
    package var group: ReleaseGroup?
    package var place: Place?
    package var since: Date?
    /// When it turns into an outage, if nothing is done.
    package var deadline: Date?
    package var change: Transition?
    package var obstacle: Obstacle?
    package var fact: Fact
    package var stance: Stance?
    /// The chain in use has this fault too.
    package var isOldFault: Bool = false
    /// For an outage or a hold: the one command that ends it, on the server.
    package var command: String?
    /// Tells it from other findings of its code for the same host and release. Part of its id.
    package var subject: String
    /// Findings of one code and severity that share this have one cause. With none, those that read alike do.
    package var sharedCause: String?
    package var waiver: Waiver?
    package var owner: String?
    package var runbook: String?
    /// The other machine that it is about.
    package var machine: String?
    /// True if it is a fault of a renewal that the hook held back.
    package var isHeldBack: Bool = false
    /// For a hold: a probe has seen every address serve a chain that locks nobody out.
    package var isSeenHarmless: Bool = false
    /// For a hold that ends before its `deadline`: when the refused renewal goes ahead.
    package var fixBy: Date?
    /// Set if it reports something that could not be read, reached or decided. It is not stored.
    package var gap: Gap? {
        get { boxedGap?.wrappedValue }
        set { boxedGap = newValue.map(Boxed.init) }
    }
    private var boxedGap: Boxed<Gap>?

    package init(
        _ code: FindingCode, severity: Severity? = nil, endpoint: HostPort? = nil, addresses: [String] = [],
        release: ReleaseInfo? = nil, place: Place? = nil, subject: String = "", cause: String? = nil,
        _ fact: Fact
    ) {
        self.code = code
        self.severity = severity ?? code.descriptor.severity
        self.host = endpoint?.host.name
        self.port = endpoint?.port
        self.addresses = addresses
        self.release = release
        self.place = place
        self.subject = subject
        sharedCause = cause
        self.fact = fact
    }

    /// What a reader found amiss in a file.
    package init(_ problem: SourceProblem, release: ReleaseInfo?) {
        self.init(
            problem.code, release: release, place: problem.place, subject: "\(problem.place.file) \(problem.message)",
            .worded(Words(problem.message, fix: problem.fix)))
        host = problem.host
    }

    /// The host, with its port unless that is 443.
    package var hostLabel: String? {
        guard let name = host.flatMap(Host.init(canonical:)) else { return host }
        return HostPort(name, port: port ?? HostPort.httpsPort).label
    }

    /// Nil if it is about no single endpoint.
    package var endpoint: HostPort? { HostPort(canonical: host, port: port) }

    /// Stable from run to run. It leaves out addresses, which a CDN changes freely.
    package var id: String {
        fingerprint(of: [
            code.rawValue, host, port.map(String.init), release?.app, group?.key ?? release?.version, subject,
        ])
    }

    /// Shared by the findings of one cause.
    package static func key(of code: FindingCode, cause: String) -> String { fingerprint(of: [code.rawValue, cause]) }

    func taking(_ stance: Stance?) -> Finding {
        var finding = self
        finding.stance = stance
        return finding
    }

    package func reporting(_ gap: Gap) -> Finding {
        var finding = self
        finding.gap = gap
        return finding
    }
}

extension [Finding] {
    package var mostSevereFirst: [Finding] { sorted { ($1.severity, $0.code.rank) < ($0.severity, $1.code.rank) } }

    /// Joins findings that have one id, such as those for two certificates on one key, or for two devices of a release.
    package var merged: [Finding] {
        grouped { [$0.code.rawValue, $0.hostLabel, $0.release?.app, $0.group?.key ?? $0.release?.version, $0.subject] }
            .map { group in
                var finding = group.first { first in !group.contains { $0.severity > first.severity } } ?? group[0]
                finding.addresses = group.flatMap(\.addresses).distinct
                if finding.group == nil, finding.release?.part != nil,
                    let all = group.compactMap(\.release).joinedByRelease.first
                {
                    finding.release = all
                }
                return finding
            }
    }
}

extension Waiver {
    package func covers(_ finding: Finding, at time: Date) -> Bool {
        covers(finding.code, host: finding.host, release: finding.release, at: time)
    }
}
