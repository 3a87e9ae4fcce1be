import FoundationEssentials
import Support

/// What was seen of one endpoint, on the network and on disk.
package struct EndpointEvidence: Sendable {
    @Boxed package var endpoint: Endpoint
    /// Empty if the run is offline.
    package var observations: [Observation]
    @Boxed package var files: EndpointFiles
    /// When the probes ended.
    package let time: Date
    /// Addresses that this machine has no route for.
    package var skippedAddresses: [String] = []
    /// Addresses that DNS did not give, and that were probed because a problem is open there. Those that answered are
    /// among the observations.
    package var formerAddresses: [String] = []
    /// What its `staging` addresses serve.
    package var staged: [Observation] = []
    /// The provider that its CNAMEs or its addresses belong to.
    package var likelyProvider: Provider.Kind?
    /// The state file has seen a renewal keep a key that is served now.
    package var hasKeptKey: Bool = false
    /// Orders evidence by when its probes began, whatever the clock does.
    package var sequence: Int = 0
    /// The certificate that the hook has waited for every address to serve.
    package var awaitedLeaf: Certificate?
    /// What the CA says of the served certificates, and why it could not be asked.
    package var renewalWindows: [RenewalWindow] = []
    package var windowFailures: [String] = []
    /// Those of the served leaves, and why a CA's list could not be had.
    package var revocations: [Revocation] = []
    package var revocationFailure: String?
    /// Logged certificates whose keys are new to pinwatch.
    package var issuances: [Issuance] = []

    package init(
        _ endpoint: Endpoint, observations: [Observation] = [], files: EndpointFiles = EndpointFiles(), at time: Date
    ) {
        self.endpoint = endpoint
        self.observations = observations
        self.files = files
        self.time = time
    }

    /// A chain that no server has yet.
    package init(_ endpoint: Endpoint, candidate: Chain, files: EndpointFiles = EndpointFiles(), at time: Date) {
        let observation = Observation(endpoint: endpoint.name, address: nil, chain: candidate)
        self.init(endpoint, observations: [observation], files: files, at: time)
    }

    /// The stand-in for an endpoint before the daemon's first probe of it.
    package init(pending endpoint: Endpoint, at time: Date) {
        let observation = Observation(endpoint: endpoint.name, address: nil, chain: nil, failure: .notProbedYet)
        self.init(endpoint, observations: [observation], at: time)
    }

    package var isPending: Bool { observations.first?.failure == .notProbedYet }
    package var chains: [Chain] { observations.compactMap(\.chain) }

    package func renewalWindow(of leaf: Certificate?) -> RenewalWindow? {
        renewalWindows.first { $0.certificate == leaf?.fingerprint }
    }

    package func revocation(of leaf: Certificate) -> Revocation? {
        (revocations + observations.compactMap(\.staple?.revocation)).first { $0.certificate == leaf.fingerprint }
    }

    /// The leaf keys that are served, on disk or planned.
    package var ownKeys: Set<Pin> {
        let onDisk = files.lineages.compactMap(\.leaf?.pin) + (files.archivedKeys + endpoint.spareKeys).map(\.key.pin)
        return Set(chains.map(\.leaf.pin) + onDisk)
    }

    /// The addresses that do not serve `leaf`, or that serve another leaf of its family too, as a pool does.
    package func addresses(notServing leaf: Certificate) -> [String?] {
        observations.grouped(by: \.address).filter { own in
            Set(own.compactMap(\.chain?.leaf).filter { $0.key.kind.family == leaf.key.kind.family }) != [leaf]
        }.map { $0[0].address }
    }
}
