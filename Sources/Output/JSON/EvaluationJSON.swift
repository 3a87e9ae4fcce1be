import Checks
import Model
import Planning
import Support
import Verdicts
import Wording

// The shapes in this file are a contract. Members may be added; none is renamed or removed.

extension Evaluation {
    /// What every command that gives findings prints.
    package var envelope: JSON { summary.adding(["findings": findings]) }

    /// The envelope with the observations, and whose roots were used.
    package var json: JSON { context.adding(["findings": findings, "observations": observations]) }

    /// The text of `json`, written as it is asked for. That of a large fleet takes hundreds of megabytes.
    package var jsonPieces: AnySequence<String> {
        var known: [VerdictKey: JSON] = [:]
        let written = observations.lazy.map { observation in
            observation.json { worst, devices in
                let key = VerdictKey(worst, devices: devices)
                if known.count > Limits.endpoints { known = [:] }
                if let json = known[key] { return json }
                let json = JSON.written(worst.json(devices: devices).compact)
                known[key] = json
                return json
            }
        }
        return context.pieces(adding: [
            ("findings", AnySequence(findings.lazy.flatMap(\.perRelease).map(\.json))),
            ("observations", AnySequence(written)),
        ])
    }

    private var summary: JSON {
        JSON(["schema": 1, "at": time, "status": status().rawValue, "errors": errors.map(\.description)])
    }

    private var context: JSON {
        summary.adding(["roots": catalog.roots.label]).adding(machines == nil ? [:] : ["machines": machineStatuses])
    }
}

/// All that goes into the JSON of a release's verdict.
private struct VerdictKey: Hashable {
    let cohort: Cohort
    let client: String
    let pinned: Bool
    let matched: [Pin]
    let outcomes: [Outcome]
    let reasons: [Reason?]

    init(_ worst: Verdict, devices: [Verdict]) {
        cohort = worst.cohort
        client = worst.client.name
        pinned = worst.result.pinned
        matched = worst.result.matched
        outcomes = devices.map(\.outcome)
        reasons = devices.map(\.result.reason)
    }
}

extension JudgedObservation: JSONValue {
    package var json: JSON { json { $0.json(devices: $1) } }

    fileprivate func json(verdict: (_ worst: Verdict, _ devices: [Verdict]) -> JSON) -> JSON {
        JSON([
            "host": observation.endpoint.host.name, "port": observation.endpoint.port, "address": observation.address,
            "error": observation.error, "proxy": observation.proxy,
            "verdicts": verdicts.byRelease.map { verdict($0.worst, $0.all) },
            "chain": path.map { $0.json.adding(["served": chain?.served.contains($0) == true]) },
        ])
    }
}

extension Certificate: JSONValue {
    package var json: JSON {
        JSON([
            "subject": names.subject, "issuer": names.issuer, "pin": pin, "key": key.kind.description,
            "notBefore": notBefore, "notAfter": notAfter,
        ])
    }
}

extension ReleaseInfo: JSONValue {
    package var json: JSON {
        JSON(["app": app, "release": version, "share": share, "devices": part?.devices.map(\.name)])
    }
}

extension Verdict {
    /// As the verdict of its whole release, whose cohorts have the verdicts in `devices`.
    fileprivate func json(devices: [Verdict]) -> JSON {
        let declared = cohort.release.devices.declared
        let rows = zip(devices, declared).compactMap { verdict, entry in
            entry.device.map {
                JSON([
                    "device": $0.name, "share": verdict.release.share, "shareOfRelease": entry.share,
                    "outcome": verdict.outcome.rawValue, "reason": verdict.result.reason?.rawValue,
                ])
            }
        }
        return release.whole.json.adding([
            "client": client.name, "outcome": outcome.rawValue, "pinned": result.pinned,
            "reason": result.reason?.rawValue, "matched": result.matched, "devices": rows,
        ])
    }
}

extension Finding: JSONValue {
    package var json: JSON {
        JSON([
            "id": id, "code": code.rawValue, "severity": severity.rawValue, "host": host, "port": port,
            "address": addresses.first, "addresses": addresses, "app": release?.app, "release": release?.version,
            "share": release?.share, "file": place?.file, "line": place?.line, "since": since, "message": message,
            "fix": fix, "waived": waiver?.reason, "deadline": deadline, "owner": owner, "runbook": runbook,
            "old": change?.old, "new": change?.new, "state": state.rawValue,
            "devices": release?.part?.devices.map(\.name), "command": command, "machine": machine,
        ])
    }
}
