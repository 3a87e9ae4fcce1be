import Checks
import FoundationEssentials
import Model
import Output
import Planning
import Support
import Verdicts
import Wording

/// What an opened host shows.
struct HostDetails {
    private static let mostFindings: Int = 20

    private let overview: Overview
    /// The endpoints that could move with one that is being rotated: those of each leaf key, and under nil the unseen.
    private let byKey: [Pin?: [EndpointEvidence]]

    init(overview: Overview) {
        self.overview = overview
        let all =
            overview.statuses.contains { $0.judged.settings.nextKey != nil } ? overview.statuses.map(\.evidence) : []
        byKey = Dictionary(
            all.flatMap { seen in seen.observations.map(\.chain?.leaf.pin).distinct.map { ($0, [seen]) } },
            uniquingKeysWith: +)
    }

    /// A brief one leaves out what takes long to work out.
    func json(of host: HostSummary, isBrief: Bool) -> JSON {
        let judged = host.status.judged
        let failures = judged.observations.map(\.observation).compactMap { seen in
            seen.error.map { "\(seen.address ?? "lookup"): \($0)" }
        }
        return JSON([
            "why": judged.settings.why, "failures": failures,
            "chains": judged.chains.map { chain($0, isBrief: isBrief) },
            "findings": FindingGroup.groups(of: host.findings).prefix(HostDetails.mostFindings).map(overview.json),
            "grids": isBrief ? nil : ReleaseGrid.all(of: host).map(\.json), "rotation": rotation(of: judged),
            "local": judged.files.lineages.map { MachineReport.Renewal($0, in: judged.files, at: judged.settings) },
            "machines": host.machines.map(\.report.name), "outlook": isBrief ? nil : outlook(of: judged),
        ])
    }

    private func chain(_ served: ServedChain, isBrief: Bool) -> JSON {
        let verdicts = isBrief ? [] : Array(served.verdicts)
        let links = (served.path + served.chain.served).distinct.map { certificate in
            let hits = verdicts.filter {
                $0.result.matched.contains {
                    $0 == certificate.pin || $0 == certificate.key.sha1Pin || $0 == certificate.fingerprint
                }
            }
            let note =
                !served.path.contains(certificate)
                ? "off the path" : served.chain.served.contains(certificate) ? nil : "from the trust store"
            return JSON([
                "name": certificate.label, "pin": certificate.pin, "key": certificate.key.kind.description,
                "until": certificate.notAfter.day,
                "known": KnownAuthority.of(certificate.pin)?.description, "note": note,
                "hits": hits.map(\.release.whole).distinct.grouped(by: \.app).map {
                    [$0[0].app, ReleaseInfo.versions(of: $0)]
                },
            ])
        }
        return JSON(["at": listed(served.addresses), "links": links])
    }

    /// The next chains, each with the users who would not connect, and the pins that accept them all.
    private func outlook(of endpoint: JudgedEndpoint) -> JSON? {
        guard !endpoint.presentChains.isEmpty, !endpoint.pinningCohorts.isEmpty else { return nil }
        let chains = endpoint.presentChains.flatMap { NextChains(after: $0, at: endpoint).all }
        let rows = chains.grouped { "\($0.cause) \($0.root?.name ?? "")" }.map { same in
            let refused = same.flatMap { $0.refusals(at: endpoint) }.map(\.cohort).distinct
            return JSON([
                "event": same[0].cause.text(authorities: same[0].authority ?? "", roots: same[0].root?.name ?? ""),
                "due": same[0].due?.day, "refused": refused.isEmpty ? nil : refused.title,
            ])
        }
        let isOpen = endpoint.verdictGaps.contains { $0.kind == .unknownVerdict }
        return PinRecommendation(at: endpoint).json.adding(["chains": rows, "isOpen": isOpen])
    }

    private func rotation(of endpoint: JudgedEndpoint) -> JSON? {
        guard let key = endpoint.settings.nextKey?.key, !endpoint.chains.isEmpty else { return nil }
        let others = (endpoint.chains.map(\.leaf.pin) + [nil]).flatMap { byKey[$0] ?? [] }.filter {
            $0.endpoint.name != endpoint.name
        }
        let rotation = Rotation(
            of: endpoint.evidence, others: others.distinct(by: \.endpoint.name), to: .key(key),
            catalog: endpoint.catalog,
            at: endpoint.time)
        let waiting = rotation.refused.filter { $0.status != .retired }
        return JSON([
            "target": key.pin, "step": rotation.step.rawValue, "advice": rotation.step.advice,
            "endOfWait": rotation.endOfWait,
            "refused": waiting.isEmpty ? nil : ReleaseInfo.title(of: waiting),
        ])
    }
}

extension ReleaseGrid {
    fileprivate var json: JSON {
        JSON([
            "app": app, "devices": devices.map { $0?.title ?? (devices.count == 1 ? "all users" : "other") },
            "changes": Coverage.Change.allCases.map(\.title),
            "rows": rows.map { row in
                let shares = row.releases.compactMap(\.share)
                return JSON([
                    "releases": ReleaseInfo.versions(of: row.releases), "status": row.releases[0].status.rawValue,
                    "share": shares.count == row.releases.count ? plainNumber(shares.reduce(0, +)) + "%" : nil,
                    "cells": row.cells.map(\.rawValue), "survives": row.survives?.map(\.rawValue),
                ])
            },
        ])
    }
}
