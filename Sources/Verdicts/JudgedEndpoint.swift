import FoundationEssentials
import Model
import Support

/// One endpoint's evidence with every cohort's verdicts. Rules read it; none is part of it.
package struct JudgedEndpoint: Sendable {
    package let evidence: EndpointEvidence
    package let fleet: Fleet
    package let time: Date
    package let observations: [JudgedObservation]
    /// Each distinct chain among the observations.
    package let chains: [ServedChain]
    /// Those that have pins or restricting anchors for the host.
    package let pinningCohorts: [Cohort]

    package init(_ evidence: EndpointEvidence, fleet: Fleet, at time: Date) {
        self.evidence = evidence
        self.fleet = fleet
        self.time = time
        observations = evidence.observations.map {
            JudgedObservation($0, fleet: fleet, hits: evidence.files.keyHits, at: time)
        }
        chains = observations.grouped { $0.chain?.served }.compactMap(ServedChain.init)
        pinningCohorts = fleet.cohorts.filter { $0.release.constrains(evidence.endpoint.host) }
    }

    /// What the config says of it.
    package var settings: Endpoint { evidence.endpoint }
    package var name: HostPort { evidence.endpoint.name }
    package var host: Host { name.host }
    package var files: EndpointFiles { evidence.files }
    /// The chains that lead to some root, and so can stand for those that will follow them.
    package var rootedChains: [ServedChain] { chains.filter { !$0.chain.paths.isEmpty } }

    /// For each cohort, its worst verdict over all addresses. One that connects only for want of pins is unknown.
    package var worstVerdicts: [Verdict] {
        fleet.cohorts.compactMap { cohort in
            let own = observations.compactMap { $0.verdicts[cohort] }
            let worst = own.first { $0.outcome == .refused } ?? own.first { $0.outcome == .unknown } ?? own.first
            guard let worst, worst.isOpen, worst.outcome == .connects else { return worst }
            return Verdict(
                cohort: cohort, client: worst.client,
                result: .unknown(.pinsUnreadable, stage: .setUp, worst.result.detail))
        }
    }

    /// The apps that talk to this host: those that pin it, or all of them if none does.
    package var concernedApps: Set<String> {
        Set((pinningCohorts.isEmpty ? fleet.cohorts : pinningCohorts).map(\.info.app))
    }

    package func pins(of cohort: Cohort) -> [DeclaredPin] { cohort.release.pins(for: host, at: time) }

    /// The pins that are enforced for this host, less those of retired releases.
    package var pinsInUse: [DeclaredPin] { fleet.cohorts.filter { $0.info.status != .retired }.flatMap(pins) }

    /// The refused cohorts whose loss the config accepts.
    package var acceptedLosses: Set<Cohort> {
        chains.flatMap { $0.verdicts.filter { $0.outcome == .refused }.map(\.cohort) }.accepted
    }

    package func verdicts(on hypothetical: HypotheticalChain, at date: Date? = nil) -> VerdictTable {
        hypothetical.verdicts(fleet: fleet, host: host, hits: files.keyHits, at: date ?? time)
    }

    /// Those whom `hypothetical` would lock out, and whose loss the config does not accept.
    package func losses(on hypothetical: HypotheticalChain, at date: Date? = nil) -> [Cohort] {
        let refused = verdicts(on: hypothetical, at: date).lockedOut
        let accepted = refused.accepted
        return refused.filter { !accepted.contains($0) }
    }

    /// A gap for each cohort that has no verdict on some chain that was seen. It is minor if these users, together
    /// with those who are refused, are within `tolerate`.
    package var verdictGaps: [Gap] {
        let failing = chains.flatMap { $0.verdicts.filter { $0.outcome != .connects || $0.isOpen } }
        let accepted = failing.map(\.cohort).accepted
        let ofCohorts = failing.filter(\.isOpen).map(\.cohort).distinct.map { cohort in
            Gap(.verdictUnknown, kind: accepted.contains(cohort) ? .minor : nil, endpoint: name, release: cohort.info)
        }
        let isValidityOpen = chains.contains { $0.fault?.outcome == .unknown }
        return ofCohorts + (isValidityOpen ? [Gap(.verdictUnknown, endpoint: name)] : [])
    }
}
