import FoundationEssentials

/// One endpoint's observations, judged. Each finding's rule is a property of this.
package struct JudgedEndpoint: Sendable {
    package let endpoint: Endpoint
    package let fleet: Fleet
    package let time: Date
    package let observations: [JudgedObservation]
    /// Addresses that this machine has no route for.
    package let skipped: [String]
    package let files: EndpointFiles
    /// Orders assessments by when their probes began, whatever the clock does.
    package var sequence: Int = 0
    /// Each distinct chain among the observations.
    package let sightings: [ServedChain]
    /// For each release, whether it has pins or restricting anchors for the host.
    let isPinnedBy: [Bool]

    package init(
        _ endpoint: Endpoint, observations: [Observation], skipped: [String] = [],
        files: EndpointFiles = EndpointFiles(), fleet: Fleet, at time: Date
    ) {
        self.endpoint = endpoint
        self.fleet = fleet
        self.time = time
        self.skipped = skipped
        self.files = files
        self.observations = observations.map { JudgedObservation($0, fleet: fleet, at: time) }
        sightings = JudgedEndpoint.sightings(in: self.observations)
        isPinnedBy = fleet.releases.map { $0.constrains(endpoint.host) }
    }

    /// A chain that no server has yet.
    package init(
        candidate: Chain, for endpoint: Endpoint, files: EndpointFiles = EndpointFiles(), fleet: Fleet, at time: Date
    ) {
        let observation = Observation(endpoint: endpoint.name, address: nil, chain: candidate)
        self.init(endpoint, observations: [observation], files: files, fleet: fleet, at: time)
    }

    package var findings: [Finding] {
        [
            lockouts, invalidChains, incompleteChains, unreachable, skippedAddresses, undecided, crossSignedRoots,
            disagreeingNodes, compromisedKeys, unpinned, ageing, managedKeys,
        ].flatMap(\.self)
    }

    /// What lies ahead for the chains in use.
    package var outlookFindings: [Finding] { renewalFindings + lifetimeCuts + comingAuthorityChanges }

    /// All of the endpoint's findings beside `changes`, with waivers applied and its owner named.
    package func standingFindings(with changes: [Finding]) -> [Finding] {
        (findings + outlookFindings + advice + changes).map { fleet.waiving($0, at: time).owned(by: endpoint) }
    }

    /// For each release, its worst verdict over all addresses.
    package var outcomes: [Verdict] {
        fleet.releases.indices.compactMap { index in
            let own = observations.map { $0.verdicts[index] }
            return own.first { $0.outcome == .refused } ?? own.first { $0.outcome == .unknown } ?? own.first
        }
    }

    /// An address failed, and there is no refusal, which must be told on first sight.
    package var needsConfirming: Bool {
        observations.contains { $0.chain == nil } && !sightings.contains { !$0.verdicts.lockedOut.isEmpty }
    }

    /// One chain, however many addresses serve it.
    package struct ServedChain: Sendable {
        package let chain: Chain
        package let path: [Certificate]
        package let fault: ClientResult?
        package let verdicts: [Verdict]
        package let addresses: [String]
    }

    private static func sightings(in observations: [JudgedObservation]) -> [ServedChain] {
        observations.grouped { $0.chain?.served }.compactMap { group in
            guard let chain = group[0].chain else { return nil }
            return ServedChain(
                chain: chain, path: group[0].path, fault: group[0].fault, verdicts: group[0].verdicts,
                addresses: group.compactMap(\.observation.address))
        }
    }

    /// The apps that talk to this host: those that pin it, or all of them if none does.
    package var concernedApps: Set<String> {
        let isPinned = isPinnedBy.contains(true)
        return Set(
            fleet.releases.indices.lazy.filter { isPinnedBy[$0] || !isPinned }.map { fleet.releases[$0].audience.app })
    }

    /// The pins that the releases enforce for this host, less those of retired ones.
    var pinsInUse: [DeclaredPin] {
        fleet.releases.filter { $0.audience.status != .retired }.flatMap { $0.pins(for: endpoint.host, at: time) }
    }

    /// The refused releases whose loss the config accepts.
    var acceptedLosses: Set<ReleaseInfo> {
        fleet.accepted(among: observations.lazy.flatMap(\.verdicts).filter { $0.outcome == .refused }.map(\.audience))
    }
}
