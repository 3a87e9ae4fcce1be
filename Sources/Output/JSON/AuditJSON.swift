import FoundationEssentials
import Model
import Planning
import Support

// The shapes in this file are a contract. Members may be added; none is renamed or removed.

extension Audit {
    package var json: JSON {
        JSON([
            "schema": 1, "at": time, "since": since, "errors": errors.map(\.description), "keys": keys.map(json),
            "outages": outages.map { json($0).adding(["ending": $0.ending, "uncertain": isUncertain($0)]) },
            "outageMinutes": outageMinutes, "acceptedLosses": acceptedLosses.map(json),
            "unwatched": gaps.map { json($0).adding(["kind": $0.kind.rawValue]) },
            "decisions": decisions.map {
                JSON([
                    "kind": $0.kind.rawValue, "time": $0.time, "hosts": $0.hosts, "what": $0.what, "by": $0.person,
                    "reason": $0.reason,
                ])
            },
        ])
    }

    /// Added up over the hosts.
    package var outageMinutes: Int { minutes(of: outages) }

    package func ageInDays(of key: Key) -> Int? { key.since.map { max(0, Int(time.timeIntervalSince($0) / .day)) } }

    private func json(_ key: Key) -> JSON {
        JSON([
            "pin": key.pin, "role": key.role.rawValue, "type": key.type, "hosts": key.endpoints.map(\.label),
            "since": key.since,
            "ageDays": ageInDays(of: key), "holder": key.holders.isEmpty ? nil : key.holders.joined(separator: ", "),
            "files": key.files,
            "compromised": key.isCompromised,
            "lastDrill": key.drill.map { JSON(["time": $0.time, "passed": $0.severity == .info, "by": $0.person]) },
        ])
    }

    private func json(_ period: Period) -> JSON {
        JSON([
            "host": period.endpoint?.host.name, "port": period.endpoint?.port, "start": period.start, "end": period.end,
            "minutes": minutes(of: period), "message": period.summary,
        ])
    }
}
