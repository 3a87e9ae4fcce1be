import FoundationEssentials
import Model
import Support

/// One endpoint's evidence with every cohort's verdicts. Rules read it; none is part of it.
package struct JudgedEndpoint: Sendable {
    package let evidence: EndpointEvidence
    package let catalog: ReleaseCatalog
    package let time: Date
    package let observations: [JudgedObservation]
    /// Each distinct chain among the observations.
    package let chains: [ServedChain]
    /// Releases that are locked out alike get one finding.
    package var groupsReleases: Bool = false
    /// For a candidate: the chain whose place it would take, if that is known.
    package var chainInUse: Chain?

    package init(_ evidence: EndpointEvidence, catalog: ReleaseCatalog, at time: Date) {
        self.evidence = evidence
        self.catalog = catalog
        self.time = time
        struct Kind: Hashable {
            let served: [Certificate]?
            let server: ServerTraits
        }
        observations = JudgedObservation.all(in: evidence, catalog: catalog, at: time)
        chains = observations.grouped { Kind(served: $0.chain?.served, server: $0.server) }.compactMap(ServedChain.init)
    }

    /// What the config says of it.
    package var settings: Endpoint { evidence.endpoint }
    package var name: HostPort { evidence.endpoint.name }
    package var host: Host { name.host }
    package var files: EndpointFiles { evidence.files }
    /// Those that have pins or restricting anchors for the host.
    package var pinningCohorts: [Cohort] { catalog.declared.constraining(host) }

    /// The chains that lead to some root, and so can stand for those that will follow them.
    package var rootedChains: [ServedChain] { chains.filter { !$0.chain.paths.isEmpty } }

    /// For each cohort, its worst verdict over all addresses. One that connects only for want of pins is unknown.
    package var worstVerdicts: [Verdict] {
        catalog.cohorts.enumerated().compactMap { position, cohort in
            let worst = observations.map { $0.verdicts[position] }.worst
            guard let worst, worst.isOpen, worst.outcome == .connects else { return worst }
            return Verdict(
                cohort: cohort, client: worst.client,
                result: .unknown(.pinsUnreadable, stage: .setUp, worst.result.detail))
        }
    }

    /// The apps that talk to this host: those that pin it, or all of them if none does.
    package var concernedApps: Set<String> {
        let pinning = pinningCohorts
        return Set((pinning.isEmpty ? catalog.cohorts : pinning).releases.map(\.info.app))
    }

    /// The releases of `pinningCohorts`, each with all of its users.
    package var pinningReleases: [Cohort] { pinningCohorts.releases.map(Cohort.init) }

    package func revocation(of leaf: Certificate) -> Revocation? {
        catalog.revocation(of: leaf, seeing: evidence)
    }

    package func pins(of cohort: Cohort) -> [DeclaredPin] { cohort.release.pins(for: host, at: time) }

    /// The pins that are enforced for this host, less those of retired releases.
    package var pinsInUse: [DeclaredPin] {
        catalog.releases(naming: host).filter { $0.info.status != .retired }.flatMap { $0.pins(for: host, at: time) }
    }

    /// The refused cohorts whose loss the config accepts.
    package var acceptedLosses: Set<Cohort> {
        chains.flatMap { $0.verdicts.cohorts { $0.outcome == .refused } }.accepted
    }

    package func verdicts(on hypothetical: HypotheticalChain, at date: Date? = nil) -> VerdictTable {
        catalog.declared.verdicts(on: offer(of: hypothetical, at: date), hits: files.keyHits)
    }

    /// Those of the apps that talk to this host, on declared and assumed devices, that it refuses or may refuse by its path.
    package func refusals(of hypothetical: HypotheticalChain, at date: Date? = nil) -> [Verdict] {
        let offer = offer(of: hypothetical, at: date)
        let refused = (hypothetical.base.isPublic ? [catalog.declared, catalog.assumed] : [catalog.declared]).flatMap {
            $0.verdicts(on: offer, hits: []).having { $0.outcome == .refused || $0.reason == .pathDependent }
        }
        let apps = refused.isEmpty ? [] : concernedApps
        return refused.filter { apps.contains($0.release.app) && $0.release.status != .retired }
    }

    private func offer(of hypothetical: HypotheticalChain, at date: Date?) -> Offer {
        let like =
            chains.first { $0.chain === hypothetical.base }
            ?? chains.first { $0.leaf.key.kind.family == hypothetical.base.leaf.key.kind.family }
        let server =
            like?.server
            ?? ServerTraits(
                of: Observation(endpoint: name, address: nil, chain: hypothetical.base), among: [], at: settings)
        return hypothetical.offer(to: host, from: server, at: date ?? time)
    }

    /// Every cohort's verdict, declared or assumed, if `served` gave way to `chain`.
    package func allVerdicts(on chain: Chain, inPlaceOf served: ServedChain) -> [Verdict] {
        let offer = Offer(host: host, chain: chain, time: time, server: served.server)
        return [catalog.declared, catalog.assumed].flatMap { $0.verdicts(on: offer, hits: []) }
    }

    /// The verdicts of the apps that talk to this host, on the devices that they are assumed to have. A private CA's chain
    /// under roots from files is for devices of which the table knows nothing.
    package func assumedVerdicts(on served: ServedChain) -> [Verdict] {
        let isPublic = served.chain.isPublic
        guard isPublic || catalog.releases.contains(where: \.roots.includesSystem), !catalog.assumed.cohorts.isEmpty
        else { return [] }
        let apps = concernedApps
        let offer = Offer(host: host, chain: served.chain, time: time, server: served.server)
        return catalog.assumed.verdicts(on: offer, hits: []).filter {
            apps.contains($0.cohort.release.info.app) && (isPublic || $0.cohort.release.roots.includesSystem)
        }
    }

    /// Those whom `hypothetical` would lock out, and whose loss the config does not accept.
    package func losses(on hypothetical: HypotheticalChain, at date: Date? = nil) -> [Cohort] {
        let verdicts = verdicts(on: hypothetical, at: date)
        let refused =
            verdicts.hasResult { $0.outcome == .refused && !$0.isLockout }
            ? verdicts.filter {
                $0.isLockout
                    || ($0.cohort.release.roots.areChosen && $0.outcome == .refused && $0.result.reason == .untrusted)
            }.map(\.cohort) : verdicts.lockedOut
        return refused.unaccepted
    }

    /// False if no verdict on any chain `isOpen`. It is much quicker than a look at each.
    package var mayHaveOpenVerdicts: Bool {
        catalog.releases.contains(where: \.hasUnknownPins)
            || chains.contains { $0.verdicts.hasResult { $0.outcome == .unknown } }
    }

    /// A gap for each cohort that has no verdict on some chain that was seen. It is minor if these users, together
    /// with those who are refused, are within `tolerate`.
    package var verdictGaps: [Gap] {
        let failing =
            mayHaveOpenVerdicts ? chains.flatMap { $0.verdicts.filter { $0.outcome != .connects || $0.isOpen } } : []
        let accepted = failing.map(\.cohort).accepted
        let ofCohorts = failing.filter(\.isOpen).map(\.cohort).distinct.map { cohort in
            Gap(.verdictUnknown, kind: accepted.contains(cohort) ? .minor : nil, endpoint: name, release: cohort.info)
        }
        let isValidityOpen = chains.contains { $0.fault?.outcome == .unknown }
        return ofCohorts + (isValidityOpen ? [Gap(.verdictUnknown, endpoint: name)] : [])
    }
}

extension Release {
    /// Whether `device`, on which it runs, refuses one of the endpoint's chains before any pin is looked at.
    package func isRefused(byItself device: Device, at endpoint: JudgedEndpoint) -> Bool {
        device.level >= devices.build(for: device.platform)?.oldest?.level ?? 0
            && endpoint.chains.contains { served in
                let result = Cohort.declared(of: on([DeviceShare(device)]))[0].verdict(
                    host: endpoint.host, chain: served.chain, at: endpoint.time
                ).result
                return (result.dissent?.result ?? result).isRefusedByDevice
            }
    }
}

extension ClientResult {
    fileprivate var isRefusedByDevice: Bool { outcome == .refused && stage == .device }
}
