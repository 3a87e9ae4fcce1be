import Model
import Planning
import Rules
import Support
import Verdicts

// The shapes in this file are a contract. Members may be added; none is renamed or removed.

extension Evaluation {
    /// What every command that gives findings prints.
    package var envelope: JSON {
        JSON([
            "schema": 1, "at": time, "status": status().rawValue, "findings": findings,
            "errors": errors.map(\.description),
        ])
    }

    /// The envelope with the observations, and whose roots were used.
    package var json: JSON {
        envelope.adding(["observations": observations, "roots": fleet.roots.label]).adding(
            machines == nil ? [:] : ["machines": machineStatuses])
    }
}

extension JudgedObservation: JSONValue {
    package var json: JSON {
        JSON([
            "host": observation.endpoint.host.name, "port": observation.endpoint.port, "address": observation.address,
            "error": observation.error, "proxy": observation.proxy,
            "verdicts": verdicts.byRelease.map { $0.worst.json(devices: $0.all) },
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
