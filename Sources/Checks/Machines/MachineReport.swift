import FoundationEssentials
import Model
import Support

/// What one machine says of itself in its metrics file. The centre stores it as JSON, so a new member must be optional.
package struct MachineReport: Codable, Sendable {
    /// Whether the hook can stop a bad renewal.
    package enum Guard: String, Codable, Sendable { case guarded, ineffective, unguarded, unknown }

    /// One lineage at one endpoint.
    package struct Renewal: Codable, Sendable {
        package let endpoint: HostPort
        package let client: String
        package let name: String
        /// `same`, `staged`, `new` or `unknown`.
        package let nextKey: String
        package let guarding: Guard
        package let pin: String?
        package let due: Date?
        package let notAfter: Date?

        package init(
            endpoint: HostPort, client: String, name: String, nextKey: String, guarding: Guard, pin: String?,
            due: Date?, notAfter: Date?
        ) {
            self.endpoint = endpoint
            self.client = client
            self.name = name
            self.nextKey = nextKey
            self.guarding = guarding
            self.pin = pin
            self.due = due
            self.notAfter = notAfter
        }
    }

    /// One finding. The labels of its sample are kept whole, so that the hook can write again what the timer wrote.
    package struct Problem: Codable, Sendable {
        /// The timer's probes, or the files and the state that the hook reads too.
        package enum Source: String, Sendable { case probe, files }

        let labels: [String: String]
        package let deadline: Date?

        package init(labels: [String: String], deadline: Date?) {
            self.labels = labels
            self.deadline = deadline
        }

        package var id: String { labels["id"] ?? "" }
        package var source: Source? { labels["source"].flatMap(Source.init) }
    }

    /// What the centre knows it by: its file's name, or its `instance` in Prometheus.
    package var name: String
    package let hostname: String
    /// When its timer or its hook last ran.
    package var lastSeen: Date
    /// Seconds between the runs of its timer, if it says.
    package let interval: Double?
    package var renewals: [Renewal] = []
    package var problems: [Problem] = []
    /// Since when its facts have been absent where the centre reads them. These are then the last that it gave.
    package var missingSince: Date?
    /// Why its file could not be read.
    package var failure: String?

    private enum CodingKeys: String, CodingKey {
        case name, hostname, interval, renewals, problems, missingSince, failure
        case lastSeen = "heard"
    }

    package init(name: String, hostname: String, lastSeen: Date, interval: Double?) {
        self.name = name
        self.hostname = hostname
        self.lastSeen = lastSeen
        self.interval = interval
    }

    /// A machine may have several metrics files, and each is missed by itself.
    package static func name(_ machine: String, file: String?) -> String {
        file.map { $0 == "pinwatch.prom" ? machine : "\(machine)/\($0.replacing(compiledOnce(/\.prom$/), with: ""))" }
            ?? machine
    }

    /// `web-3`, or `10.0.0.3:9100 (web-3)`.
    package var title: String { hostname.isEmpty || name.hasPrefix(hostname) ? name : "\(name) (\(hostname))" }
    /// False for one whose file has never been read.
    package var wasSeen: Bool { lastSeen.timeIntervalSince1970 > 0 }
    package var findings: [Finding] { problems.map { $0.finding(on: self) } }

    /// By its name, with or without a port, or by its hostname.
    package func isAmong(_ names: [String]) -> Bool { names.names(name) || names.contains(hostname) }
}

extension [String] {
    /// Whether one of these is `name`, or a part of it between slashes, with or without a port.
    package func names(_ name: String) -> Bool {
        contains(name)
            || name.split(separator: "/").contains {
                contains(String($0)) || contains(String($0.replacing(compiledOnce(/:\d+$/), with: "")))
            }
    }
}

extension MachineReport.Renewal {
    package init(_ lineage: Lineage, in files: EndpointFiles, at endpoint: Endpoint) {
        let isFilled = !files.installed(from: lineage).isEmpty
        let hasFolder = isFilled || !endpoint.installTargets.isEmpty || lineage.installTo != nil
        let state = lineage.guardState
        let isWeak =
            lineage.lacksHook || !lineage.bypasses.isEmpty || (hasFolder ? !isFilled : !state.hasPair)
            || (lineage.earlierDeployment != nil && (state.isSetUp || !hasFolder))
        let guarding: MachineReport.Guard =
            if hasFolder || state.isSetUp || lineage.hook != nil {
                isWeak ? .ineffective : lineage.hook == nil || lineage.missingProgram != nil ? .unknown : .guarded
            } else {
                lineage.secret == nil && state.gap == nil ? .unguarded : .unknown
            }
        self.init(
            endpoint: endpoint.name, client: lineage.client, name: lineage.name, nextKey: lineage.nextKey.word,
            guarding: guarding, pin: lineage.leaf?.pin.base64, due: lineage.due, notAfter: lineage.leaf?.notAfter)
    }
}

extension MachineReport.Problem {
    static let labelNames: [String] = [
        "id", "source", "code", "severity", "host", "port", "addresses", "app", "release", "share", "status", "summary",
        "detail", "fix", "command", "waived", "owner", "runbook",
    ]

    /// An unknown code or severity, from a later version of pinwatch, is replaced so that the finding still shows.
    package func finding(on machine: MachineReport) -> Finding {
        let code = labels["code"].flatMap(FindingCode.init) ?? .renewalUnknown
        let release = labels["app"].map {
            ReleaseInfo(
                app: $0, version: labels["release"] ?? ReleaseInfo.soleVersion,
                share: labels["share"].flatMap(Double.init).flatMap { $0.isFinite ? $0 : nil },
                status: labels["status"].flatMap(ReleaseInfo.Status.init) ?? .live)
        }
        let summary = labels["summary"] ?? "A finding has no words."
        let detail = ["\(machine.title) reports this\(code == .renewalBlocked ? " as " + id : "").", labels["detail"]]
        var finding = Finding(
            code, severity: labels["severity"].flatMap(Severity.init) ?? .warning,
            endpoint: MetricFamily.Sample(labels, 1).endpoint,
            addresses: (labels["addresses"] ?? "").split(separator: " ").map(String.init),
            release: release, subject: "\(machine.name) \(id)", cause: "machine " + (code == .lockout ? "" : summary),
            .worded(Words(summary, detail: detail.compactMap(\.self).joined(separator: " "), fix: labels["fix"] ?? "")))
        finding.machine = machine.name
        finding.command = labels["command"]
        finding.owner = labels["owner"]
        finding.runbook = labels["runbook"]
        finding.deadline = deadline
        finding.waiver = labels["waived"].map { Waiver(code: code, reason: $0) }
        return finding
    }
}
