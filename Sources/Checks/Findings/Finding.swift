import FoundationEssentials
import Support

/// What happened, who is hit, and what to do next.
/// The state file stores it as JSON, so a new member must be optional.
package struct Finding: Codable, Sendable {
    /// The subject of a lockout by an endpoint's `next_key`.
    package static let plannedKeySubject: String = "planned"

    package let code: FindingCode
    package var severity: Severity
    package var host: String?
    package var port: Int?
    package var addresses: [String]
    /// For a refusal: how many addresses the endpoint has.
    package var addressCount: Int?
    package var release: ReleaseInfo?
    /// Set if it stands for several releases, of which `release` is the first.
    package internal(set) var group: ReleaseGroup?
    package var place: Place?
    package var since: Date?
    /// When it turns into an outage, if nothing is done.
    package var deadline: Date?
    package var change: Change?
    /// One sentence.
    package var headline: String
    package var detail: String?
    package var fix: String
    /// For an outage: the one command that may end it, on the server.
    package var command: String?
    /// Tells it from other findings of its code for the same host and release. Part of its id.
    package var subject: String
    /// Findings of one code and severity that share this have one cause, and are told as one.
    package var cause: String
    package var waiver: Waiver?
    package var owner: String?
    package var runbook: String?
    /// The other machine that it is about.
    package var machine: String?
    /// True if it is a fault of a renewal that the hook held back.
    package var isHeldBack: Bool?
    /// Set if it reports something that could not be read, reached or decided. It is not stored.
    package var gap: Gap? {
        get { boxedGap?.wrappedValue }
        set { boxedGap = newValue.map(Boxed.init) }
    }
    private var boxedGap: Boxed<Gap>?

    private enum CodingKeys: String, CodingKey {
        case code, severity, host, port, addresses, place, since, deadline, change, headline, detail, fix, subject
        case cause, waiver, owner, runbook, isHeldBack, addressCount, command, machine, group
        case release = "audience"
    }

    package init(
        _ code: FindingCode, severity: Severity? = nil, endpoint: HostPort? = nil, addresses: [String] = [],
        release: ReleaseInfo? = nil, place: Place? = nil, subject: String = "", cause: String? = nil,
        _ headline: String, detail: String? = nil, fix: String
    ) {
        self.code = code
        self.severity = severity ?? code.usualSeverity
        self.host = endpoint?.host.name
        self.port = endpoint?.port
        self.addresses = addresses
        self.release = release
        self.place = place
        self.subject = subject
        self.cause = cause ?? headline
        self.headline = headline
        self.detail = detail
        self.fix = fix
    }

    /// Something amiss in a file.
    package init(_ problem: SourceProblem, release: ReleaseInfo?) {
        self.init(
            problem.code, release: release, place: problem.place, subject: "\(problem.place.file) \(problem.message)",
            problem.message, fix: problem.fix)
        host = problem.host
    }

    package var message: String { detail.map { "\(headline) \($0)" } ?? headline }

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
    package var causeKey: String { fingerprint(of: [code.rawValue, cause]) }

    package func reporting(_ gap: Gap) -> Finding {
        var finding = self
        finding.gap = gap
        return finding
    }
}

extension [Finding] {
    package var gravestFirst: [Finding] { sorted { ($1.severity, $0.code.rank) < ($0.severity, $1.code.rank) } }
}

/// Twelve hex digits of FNV-1a: enough that a million findings keep apart, and no defence against forgery.
package func fingerprint(of fields: [String?]) -> String {
    var hash: UInt64 = 0xcbf2_9ce4_8422_2325
    for (index, field) in fields.enumerated() {
        // A zero byte lies between the fields.
        if index > 0 { hash &*= 0x100_0000_01b3 }
        for byte in (field ?? "").utf8 { hash = (hash ^ UInt64(byte)) &* 0x100_0000_01b3 }
    }
    return String((hash ^ hash >> 48) & 0xffff_ffff_ffff, radix: 16).zeroPadded(to: 12)
}

extension [Finding] {
    /// Joins findings that have one id, such as those for two certificates on one key, or for two devices of a release.
    package var merged: [Finding] {
        grouped { [$0.code.rawValue, $0.hostLabel, $0.release?.app, $0.group?.key ?? $0.release?.version, $0.subject] }
            .map { group in
                var finding = group.first { first in !group.contains { $0.severity > first.severity } } ?? group[0]
                finding.addresses = group.flatMap(\.addresses).distinct
                if finding.group == nil, let own = finding.release, own.part != nil,
                    let all = group.compactMap(\.release).joinedByRelease.first
                {
                    finding.release = all
                    finding.headline = finding.headline.replacing(own.title, with: all.title)
                }
                return finding
            }
    }
}
