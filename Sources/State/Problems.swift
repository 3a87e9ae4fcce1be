import Alerting
import FoundationEssentials
import Model
import Support

/// The problems that are open, and which channels have been told of each. Call these in a transaction, so that
/// a change and the message about it are stored together or not at all.
extension StateFile {
    /// What one call of `reconcile` found.
    package struct ProblemChanges: Sendable {
        package var started: [Finding] = []
        package var ended: [Finding] = []
        /// When each open problem was first seen, by its id.
        package var since: [String: Date] = [:]

        package init() {}
    }

    /// Opens and closes problems by `updates`, and queues at most one firing and one resolved message for each filter.
    package func reconcile(_ updates: [ScopeUpdate], filters: [AlertFilter], at time: Date) throws(InputError)
        -> ProblemChanges
    {
        var changes = ProblemChanges()
        var firing: [String: [Finding]] = [:]
        var resolved: [String: [Finding]] = [:]
        let silenced = try silences(at: time)
        let lowest = filters.map(\.minSeverity).reduce(.warning, min)
        for update in updates {
            var stored = try problems(in: update.scope.storedName)
            for var finding in update.findings where finding.severity >= lowest && finding.waiver == nil {
                // A renewal that the hook held back is open already, in the hook's scope, when a probe sees it.
                var before = stored.removeValue(forKey: finding.id)
                if before == nil { before = try problem(finding.id) }
                finding.since = before?.since ?? finding.since ?? Date(iso: time.iso)
                changes.since[finding.id] = finding.since
                if before?.severity != finding.severity { changes.started.append(finding) }
                if before?.message != finding.message || before?.severity != finding.severity
                    || before?.addresses != finding.addresses
                {
                    try database.run(
                        "INSERT INTO problems VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET finding = ?3",
                        finding.id, update.scope.storedName, encoded(finding))
                }
                guard !silenced.contains(where: { $0.covers(finding) }) else { continue }
                for filter in filters where filter.takes(finding) {
                    if try markTold(filter.channel, of: finding, at: time) {
                        firing[filter.channel, default: []].append(finding)
                    }
                }
            }
            for finding in stored.values.sorted(by: { $0.id < $1.id }) where update.ends(finding) {
                changes.ended.append(finding)
                for (channel, told) in try close(finding) { resolved[channel, default: []].append(told) }
            }
        }
        for filter in filters {
            if let findings = firing[filter.channel] {
                try enqueue(Alert(.firing, findings, at: time), for: filter.channel)
            }
            guard let findings = resolved[filter.channel] else { continue }
            var alert = Alert(.resolved, findings, at: time)
            let open = try database.run("SELECT DISTINCT cause FROM told WHERE channel = ?", filter.channel).compactMap
            {
                $0[0]
            }
            alert.stillOpen = Set(findings.map(\.causeKey)).intersection(open)
            try enqueue(alert, for: filter.channel)
        }
        return changes
    }

    /// Queues one reminder for each filter that has a problem due, unless it still has mail waiting.
    /// A hook's warnings tell of one moment, so they are not repeated.
    package func remind(_ filters: [AlertFilter], at time: Date) throws(InputError) {
        let silenced = try silences(at: time)
        for filter in filters {
            guard let period = filter.reminder, try nextAlert(for: filter.channel) == nil else { continue }
            let rows = try database.run(
                "SELECT finding, scope FROM told JOIN problems USING (id) WHERE channel = ? AND time NOT BETWEEN ? AND ?",
                filter.channel, time.timeIntervalSince1970 - period, time.timeIntervalSince1970 + period)
            var due: [Finding] = []
            for row in rows {
                let finding: Finding = try decoded(row[0])
                guard !silenced.contains(where: { $0.covers(finding) }) else { continue }
                try database.run(
                    "UPDATE told SET time = ? WHERE channel = ? AND id = ?", time.timeIntervalSince1970, filter.channel,
                    finding.id)
                let isFromHook = if case .hook = Scope(storedName: row[1] ?? "") { true } else { false }
                if filter.takes(finding), finding.severity == .critical || !isFromHook {
                    due.append(finding)
                }
            }
            guard !due.isEmpty else { continue }
            var alert = Alert(.firing, due, at: time)
            alert.isReminder = true
            try enqueue(alert, for: filter.channel)
        }
    }

    /// The open problems that `channel` knows of, each at the severity that it was told, less those that are silenced.
    package func openFindings(toldTo channel: String, at time: Date) throws(InputError) -> [Finding] {
        let silenced = try silences(at: time)
        return try database.run(
            "SELECT finding, severity FROM told JOIN problems USING (id) WHERE channel = ?", channel
        ).map { row throws(InputError) in
            var finding: Finding = try decoded(row[0])
            finding.severity = row[1].flatMap(Severity.init) ?? finding.severity
            return finding
        }
        .filter { finding in !silenced.contains { $0.covers(finding) } }
    }

    package func scopes() throws(InputError) -> [Scope] {
        try database.run("SELECT DISTINCT scope FROM problems").compactMap { $0[0].map(Scope.init) }
    }

    private func problem(_ id: String) throws(InputError) -> Finding? {
        try database.run("SELECT finding FROM problems WHERE id = ?", id).first.map { row throws(InputError) in
            try decoded(row[0])
        }
    }

    private func problems(in scope: String) throws(InputError) -> [String: Finding] {
        var findings: [String: Finding] = [:]
        for row in try database.run("SELECT id, finding FROM problems WHERE scope = ?", scope) {
            findings[row[0] ?? ""] = try decoded(row[1]) as Finding
        }
        return findings
    }

    /// True if this is news to the channel: it has not been told, or was told of something milder.
    private func markTold(_ channel: String, of finding: Finding, at time: Date) throws(InputError) -> Bool {
        let told = try database.run("SELECT severity FROM told WHERE id = ? AND channel = ?", finding.id, channel)
            .first?[0].flatMap(Severity.init)
        guard told.map({ $0 < finding.severity }) ?? true else { return false }
        try database.run(
            "INSERT OR REPLACE INTO told VALUES (?, ?, ?, ?, ?)", finding.id, channel, finding.severity.rawValue,
            finding.causeKey, time.timeIntervalSince1970)
        return true
    }

    private func close(_ finding: Finding) throws(InputError) -> [(channel: String, told: Finding)] {
        try database.run("DELETE FROM problems WHERE id = ?", finding.id)
        return try database.run("DELETE FROM told WHERE id = ? RETURNING channel, severity", finding.id).map { row in
            var told = finding
            told.severity = row[1].flatMap(Severity.init) ?? finding.severity
            return (row[0] ?? "", told)
        }
    }
}
