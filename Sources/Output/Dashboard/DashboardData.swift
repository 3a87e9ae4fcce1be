import Model
import Planning
import Rules
import Support
import Verdicts

/// What the dashboard's script draws. It is private to the page, and no contract.
extension Overview {
    private static let mostListed: Int = 300

    private var lockouts: [Finding] { evaluation.findings.filter { $0.code == .lockout && $0.severity == .critical } }

    /// Is anyone locked out?
    var headline: (text: String, tone: String) {
        if case let all = FindingGroup(findings: lockouts), !lockouts.isEmpty {
            return (
                "Yes: \(counted(all.releases.count, "release")), at \(counted(all.hosts.count, "endpoint")).",
                "critical"
            )
        }
        if let first = FindingGroup.groups(of: evaluation.findings).first, first.first.severity == .critical {
            return (first.headline, "critical")
        }
        if evaluation.isUndecided || !evaluation.errors.isEmpty {
            return ("Not known: some outcomes could not be judged.", "unknown")
        }
        if evaluation.observations.isEmpty || evaluation.fleet.releases.isEmpty {
            return ("Nothing is being judged.", "unknown")
        }
        let isClear = !evaluation.observations.contains { $0.verdicts.contains(where: \.isLockout) }
        return (isClear ? "Nobody is locked out." : "Only users whose loss was accepted are locked out.", "ok")
    }

    package var dashboardData: JSON {
        let events = events
        let next = events.first { !$0.lockedOut.isEmpty } ?? events.first { !$0.atRisk.isEmpty }
        var certificates: [Certificate: Int] = [:]
        let endpoints = statuses.map { $0.json(events: self.events(of: $0), certificates: &certificates) }
        let groups = FindingGroup.groups(of: evaluation.findings)
        let timeline = events.grouped { "\($0.time.day) \($0.message) \($0.toll)" }
        let dangers = timeline.filter { !$0[0].toll.isEmpty }.prefix(Overview.mostListed / 2)
        let shown = (dangers + timeline.filter { $0[0].toll.isEmpty }.prefix(Overview.mostListed / 2)).sorted {
            $0[0].time < $1[0].time
        }
        return JSON([
            "at": evaluation.time, "interval": interval, "headline": headline.text, "tone": headline.tone,
            "who": lockouts.isEmpty ? nil : FindingGroup(findings: lockouts).headline,
            "next": next.map { $0.row(hosts: [$0.endpoint.label]) }, "roots": evaluation.fleet.roots.label,
            "errors": evaluation.errors.map(\.description),
            "releases": evaluation.fleet.releases.map {
                $0.info.json.adding(["status": $0.info.status.rawValue, "title": $0.info.title])
            },
            "changes": Coverage.Change.allCases.map(\.title), "endpoints": endpoints,
            "certificates": certificates.sorted { $0.value < $1.value }.map { certificate, _ in
                JSON([
                    "name": certificate.label, "pin": certificate.pin, "key": certificate.key.kind.description,
                    "until": certificate.notAfter.day, "known": KnownAuthority.of(certificate.pin)?.description,
                ])
            },
            "events": shown.map { $0[0].row(hosts: $0.map(\.endpoint.label).distinct) },
            "moreEvents": timeline.count - shown.count,
            "findings": groups.prefix(Overview.mostListed).map { group in
                JSON([
                    "severity": group.first.severity.rawValue, "code": group.first.code.rawValue,
                    "headline": group.headline, "facts": group.facts.map { [$0.label, $0.text] },
                ])
            },
            "counts": JSON([
                "critical": groups.count { $0.first.severity == .critical },
                "warning": groups.count { $0.first.severity == .warning }, "all": groups.count,
            ]),
            "reports": reports?.prefix(50).map {
                [$0.count.json, $0.group.kind.rawValue.json, $0.group.host.name.json, $0.group.label.json]
            },
            "machines": evaluation.machines == nil ? nil : evaluation.machineStatuses,
            "history": history.map { Array($0.reversed()) },
        ])
    }
}

extension Event {
    fileprivate func row(hosts: [String]) -> JSON {
        JSON([
            "date": time.day, "kind": kind.rawValue, "hosts": listed(hosts, limit: 3), "message": message, "toll": toll,
            "certain": !lockedOut.isEmpty,
        ])
    }
}

extension EndpointStatus {
    /// Outcomes are letters, to keep the page small: p pinned and connects, n not pinned, r refused, u unknown.
    fileprivate func json(events: [Event], certificates: inout [Certificate: Int]) -> JSON {
        let releases = judged.fleet.releases.map(\.info)
        let chains = judged.chains.map { served in
            let links = (served.path + served.chain.served).distinct.map { certificate in
                certificates[certificate] = certificates[certificate] ?? certificates.count
                let hits = served.verdicts.byRelease.enumerated().filter { _, release in
                    release.all.flatMap(\.result.matched).contains {
                        $0 == certificate.pin || $0 == certificate.key.sha1Pin
                    }
                }
                .map(\.offset)
                let note =
                    !served.path.contains(certificate)
                    ? "off the path" : served.chain.served.contains(certificate) ? "" : "not served"
                return JSON.array([certificates[certificate, default: 0].json, hits.json, note.json])
            }
            let refusals = served.verdicts.filter { $0.outcome != .connects }.grouped(by: \.result.detail).map {
                "\(ReleaseInfo.title(of: $0.map(\.release))): \($0[0].result.detail)"
            }
            return JSON(["at": listed(served.addresses), "links": links, "notes": refusals])
        }
        let letters: [Outcome: String] = [.connects: "p", .refused: "r", .unknown: "u"]
        let coverage = Dictionary((outlook?.coverage ?? []).map { ($0.release.whole, $0.outcomes) }) {
            $0.merging($1) { [$0, $1].worst }
        }
        return JSON([
            "name": judged.name.label, "owner": judged.settings.owner, "why": judged.settings.why,
            "seen": judged.time,
            "cells": judged.worstVerdicts.byRelease.map(\.worst).map {
                $0.outcome == .connects && !$0.result.pinned ? "n" : letters[$0.outcome] ?? "u"
            }.joined(),
            "until": judged.chains.map(\.chain.leaf.notAfter).min()?.day,
            "danger": events.first { !$0.lockedOut.isEmpty }?.time.day,
            "chains": chains,
            "failures": judged.observations.map(\.observation).compactMap { seen in
                seen.error.map { "\(seen.address ?? "lookup"): \($0)" }
            },
            "survives": releases.map { release in
                coverage[release].map { row in
                    Coverage.Change.allCases.map { letters[row[$0] ?? .unknown] ?? "u" }.joined()
                } ?? ""
            }.joined(separator: " "),
        ])
    }
}
